package io.tidewater.benchmarks;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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
public final class Main implements Callable<Integer> {
  private static final int MIN_KEYS = 1000;
  private static final int MAX_KEYS = 50_000_000;

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "BENCHMARK",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description =
          "upsert, hot-keys, debezium, append, rollup, 30-partitions, 300-partitions, many-keys or latency. Default: all.")
  private List<String> names = List.of();

  @Option(names = "--runs", paramLabel = "N", description = "Of each contender.")
  private int runs = 3;

  @Option(
      names = "--keys",
      paramLabel = "N",
      description = "The upsert's keys. The other workloads scale with it.")
  private int keys = 1_000_000;

  @Option(
      names = "--only",
      paramLabel = "REGEX",
      description = "The contenders whose names have a match.")
  private Pattern only = Pattern.compile(".");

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
          "For results, the chart, and up to 20 GB while it runs. Default: benchmarks/target/results.")
  private Path folder = Bench.file("target/results");

  @Option(names = "--help", usageHelp = true, description = "Show this.")
  boolean help;

  private final ObjectMapper json = new ObjectMapper();

  public static void main(String[] arguments) {
    System.setProperty("log4j2.configurationFile", Bench.LOGGING);
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    require(runs >= 1, "--runs must be at least 1.");
    require(
        keys >= MIN_KEYS && keys <= MAX_KEYS,
        "--keys must be from %s to %s.".formatted(MIN_KEYS, MAX_KEYS));
    List<Workload> workloads = Workloads.all(keys);
    List<String> all =
        Stream.concat(workloads.stream().map(Workload::name), Stream.of(Latency.NAME)).toList();
    require(all.containsAll(names), "The benchmarks are " + all + ".");
    List<String> chosen = names.isEmpty() ? all : names;
    folder = Files.createDirectories(folder).toAbsolutePath();
    require(
        !chosen.contains(Latency.NAME) || chosen.contains("upsert") || fullLoad().isPresent(),
        "latency goes at half of the speed that upsert found. Run that too.");

    try (Bench bench = new Bench(folder, javaOptions)) {
      for (Workload workload : workloads) {
        if (chosen.contains(workload.name())) {
          keep(workload.run(bench, runs, this::isWanted));
        }
      }
      if (chosen.contains(Latency.NAME) && only.matcher(Ours.NAME).find()) {
        keep(Latency.at(fullLoad().orElseThrow() / 2, bench));
      }
      bench.clear();
    }
    List<Outcome> latest = new ArrayList<>();
    for (String name : all) {
      kept(name).ifPresent(latest::add);
    }
    System.err.println(
        "The chart is " + Files.writeString(folder.resolve("chart.svg"), Chart.of(latest)));
    return 0;
  }

  private boolean isWanted(Contender contender) {
    return only.matcher(contender.name()).find()
        && (!(contender instanceof Paimon) || Paimon.isAtHand());
  }

  private Optional<Double> fullLoad() throws IOException {
    return kept("upsert")
        .filter(upsert -> upsert.contenders().contains(Ours.NAME))
        .map(upsert -> upsert.spread(Ours.NAME, Result::eventsPerSecond).median());
  }

  private void keep(Outcome outcome) throws IOException {
    System.out.print(Report.of(outcome));
    json.writeValue(folder.resolve(outcome.name() + ".json").toFile(), outcome);
  }

  private Optional<Outcome> kept(String name) throws IOException {
    Path file = folder.resolve(name + ".json");
    return Files.exists(file)
        ? Optional.of(json.readValue(file.toFile(), Outcome.class))
        : Optional.empty();
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new ParameterException(spec.commandLine(), otherwise);
    }
  }
}
