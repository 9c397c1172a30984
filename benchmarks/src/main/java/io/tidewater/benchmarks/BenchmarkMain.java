package io.tidewater.benchmarks;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tidewater.benchmarks.events.Events;
import io.tidewater.benchmarks.rig.ProcessStarter;
import io.tidewater.benchmarks.views.ViewBenchmark;
import io.tidewater.benchmarks.views.ViewChangesBenchmark;
import io.tidewater.benchmarks.views.ViewPaceBenchmark;
import io.tidewater.benchmarks.views.ViewStateBenchmark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command behind {@code benchmarks/run}. */
@Command(
    name = "benchmarks/run",
    showDefaultValues = true,
    sortOptions = false,
    description =
        "Runs Tidewater and the stock Flink pipelines in turn, and checks each table against an oracle.")
public final class BenchmarkMain implements Callable<Integer> {
  private static final int MIN_KEYS = 1000;
  private static final int MAX_KEYS = 10_000_000;
  private static final int MAX_TABLES = 1000;

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "BENCHMARK",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description =
          "upsert, hot-keys, partial, debezium, append, rollup, expressions, encodings, history, backfill, 30-partitions, 300-partitions, many-events, many-keys, many-tables, mixed-topic, quiet-tables, latency, view-changes, view-pace or view-state. Default: all.")
  private List<String> names = List.of();

  @Option(names = "--runs", paramLabel = "N", description = "Of each contender.")
  private int runs = 3;

  @Option(
      names = "--keys",
      paramLabel = "N",
      description = "The upsert's keys. The other workloads scale with it.")
  private int keys = 1_000_000;

  @Option(
      names = "--tables",
      paramLabel = "N",
      description = "Of many-tables, mixed-topic and quiet-tables.")
  private int tables = 200;

  @Option(
      names = "--only",
      paramLabel = "REGEX",
      description = "The contenders whose names have a match.")
  private @Nullable Pattern only;

  @Option(
      names = "--java-option",
      paramLabel = "OPTION",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "One more for every contender's JVM, such as a profiler's.")
  private List<String> javaOptions = new ArrayList<>();

  @Option(
      names = "--folder",
      paramLabel = "DIR",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description =
          "For results, the chart, and up to 25 GB while it runs. Default: benchmarks/target/results.")
  private Path folder = ProcessStarter.file("target/results");

  @Option(names = "--help", usageHelp = true, description = "Show this.")
  boolean help;

  private final ObjectMapper json = new ObjectMapper();
  private final Map<String, Measurement> measured = new HashMap<>();

  public static void main(String[] arguments) {
    System.setProperty("log4j2.configurationFile", ProcessStarter.LOGGING);
    System.exit(new CommandLine(new BenchmarkMain()).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    require(runs >= 1, "--runs must be at least 1.");
    require(
        keys >= MIN_KEYS && keys <= MAX_KEYS,
        "--keys must be from %s to %s.".formatted(MIN_KEYS, MAX_KEYS));
    require(
        tables >= Shops.BUSY_EVERY && tables <= MAX_TABLES,
        "--tables must be from %s to %s.".formatted(Shops.BUSY_EVERY, MAX_TABLES));
    Predicate<String> isNamed = name -> only == null || only.matcher(name).find();
    List<Workload> workloads = Workloads.all(keys);
    List<ManyTables> ofManyTables = ManyTables.all(tables, keys);
    List<ViewBenchmark> ofViews =
        List.of(
            new ViewChangesBenchmark(keys),
            new ViewPaceBenchmark(keys, runs, isNamed),
            new ViewStateBenchmark(keys));
    List<String> all =
        Stream.of(
                workloads.stream().map(Workload::name),
                ofManyTables.stream().map(ManyTables::name),
                Stream.of(QuietTables.NAME, Latency.NAME),
                ofViews.stream().map(ViewBenchmark::name))
            .flatMap(some -> some)
            .toList();
    require(all.containsAll(names), "The benchmarks are " + all + ".");
    List<String> chosen = names.isEmpty() ? all : names;

    Predicate<Contender> wanted =
        contender ->
            isNamed.test(contender.name()) && (!(contender instanceof Paimon) || Paimon.isAtHand());
    workloads = workloads.stream().filter(workload -> chosen.contains(workload.name())).toList();
    for (Workload workload : workloads) {
      require(
          workload.contenders().stream().anyMatch(wanted),
          "--only leaves " + workload.name() + " no contender.");
    }
    ofManyTables = ofManyTables.stream().filter(many -> chosen.contains(many.name())).toList();
    for (ManyTables many : ofManyTables) {
      require(
          many.contenders().stream().anyMatch(isNamed),
          "--only leaves " + many.name() + " no contender.");
      require(
          keys >= Events.PARTITIONS * tables,
          "--keys must be at least %d times --tables.".formatted(Events.PARTITIONS));
    }
    folder = Files.createDirectories(folder).toAbsolutePath();
    boolean findsFullLoad = chosen.contains("upsert") && wanted.test(new Ours("upsert"));
    require(
        !chosen.contains(Latency.NAME) || findsFullLoad || fullLoad().isPresent(),
        "latency goes at half of the speed that Tidewater has in upsert. Run that too.");

    ofViews = ofViews.stream().filter(view -> chosen.contains(view.name())).toList();
    ProcessStarter starter = new ProcessStarter(folder, javaOptions);
    if (chosen.size() > ofViews.size()) {
      try (Bench bench = new Bench(starter)) {
        for (Workload workload : workloads) {
          keep(workload.run(bench, runs, wanted));
        }
        for (ManyTables many : ofManyTables) {
          keep(many.run(bench, runs, isNamed));
        }
        if (chosen.contains(QuietTables.NAME)) {
          keep(new QuietTables(tables).run(bench));
        }
        if (chosen.contains(Latency.NAME)) {
          keep(Latency.at(fullLoad().orElseThrow() / 2, bench));
        }
      }
    }
    for (ViewBenchmark view : ofViews) {
      keep(new Measurement(view.name(), view.events(), List.of(), view.run(starter)));
    }
    starter.clear();
    List<Measurement> latest = new ArrayList<>();
    for (String name : all) {
      kept(name).ifPresent(latest::add);
    }
    System.err.println(
        "The chart is " + Files.writeString(folder.resolve("chart.svg"), Chart.of(latest)));
    return 0;
  }

  private Optional<Double> fullLoad() throws IOException {
    return kept("upsert")
        .filter(upsert -> upsert.contenders().contains(Ours.NAME))
        .map(upsert -> upsert.spread(Ours.NAME, Result::eventsPerSecond).median());
  }

  /** Only a whole comparison replaces the one on disk. */
  private void keep(Measurement outcome) throws IOException {
    System.out.print(Report.of(outcome));
    measured.put(outcome.name(), outcome);
    if (only == null) {
      json.writeValue(fileOf(outcome.name()).toFile(), outcome);
    }
  }

  /** From this time, or else from the last with as many keys. */
  private Optional<Measurement> kept(String name) throws IOException {
    return measured.containsKey(name) || !Files.exists(fileOf(name))
        ? Optional.ofNullable(measured.get(name))
        : Optional.of(json.readValue(fileOf(name).toFile(), Measurement.class));
  }

  private Path fileOf(String name) {
    return folder.resolve(name + "-" + keys + ".json");
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new ParameterException(spec.commandLine(), otherwise);
    }
  }
}
