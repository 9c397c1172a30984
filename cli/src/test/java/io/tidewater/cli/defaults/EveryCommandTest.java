package io.tidewater.cli.defaults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.Main;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine.Command;

/** Every command on every kind of job, with a file that names neither brokers nor a catalog. */
@Tag("slow")
class EveryCommandTest {
  private enum Job {
    INGEST,
    UPSERT,
    ROLLUP,
    HISTORY
  }

  private static final String PIPELINE =
      """
      name: %1$s
      job: %1$s
      source: {topics: [%1$s]}
      columns: {id: string, revision: long, at: timestamptz}
      event-time: {column: at}
      table: {name: shop.%1$s}
      %2$s
      """;

  /** They take no pipeline. The demo brings its own, and {@code DemoTest} runs it. */
  private static final Set<String> WITHOUT_PIPELINE =
      Set.of("demo", "broker", "init", "completion");

  @TempDir Path directory;

  @Test
  void worksWithTheDefaults() throws IOException {
    Cli cli =
        new Cli(
            directory.resolve("home"), Map.of("TIDEWATER_SECRET", "a secret that is long enough"));
    Path events =
        Files.write(
            directory.resolve("events.jsonl"),
            List.of(event("ann", "10:05"), event("bob", "10:10"), "dead", event("cat", "12:30")));
    Path older = Files.write(directory.resolve("older.jsonl"), List.of(event("old", "08:00")));
    List<Tour> tours = new ArrayList<>();
    for (Job job : Job.values()) {
      tours.add(new Tour(cli, job));
    }

    assertThat(cli.run("init", events).exits(0).out()).contains("revision");
    assertThat(cli.run("completion", "bash").exits(0).out()).contains("restate");
    // One broker serves all that need one, which saves starting it thirty times.
    try (BackgroundCommand broker = cli.start("broker")) {
      broker.awaitNote("is up");
      tours.forEach(tour -> tour.withKafka(events, older));
      broker.stop().exits(0);
    }
    tours.forEach(Tour::withoutKafka);

    List<String> commands =
        Stream.of(Main.class.getAnnotation(Command.class).subcommands())
            .map(command -> command.getAnnotation(Command.class).name())
            .filter(name -> !WITHOUT_PIPELINE.contains(name))
            .toList();
    assertThat(tours)
        .allSatisfy(tour -> assertThat(tour.visited).containsExactlyInAnyOrderElementsOf(commands));
  }

  private static String event(String id, String time) {
    return Json.text(Map.of("id", id, "revision", 1, "at", at(time)));
  }

  private static String at(String time) {
    return "2020-03-02T" + time + ":00Z";
  }

  /** The commands on one kind of job. Each kind ends up with one row for an event. */
  private final class Tour {
    private final Set<String> visited = new TreeSet<>();
    private final Cli cli;
    private final Job job;
    private final Path file;

    Tour(Cli cli, Job job) throws IOException {
      String name = job.name().toLowerCase(Locale.ROOT);
      String block =
          switch (job) {
            case INGEST -> "";
            case UPSERT -> "upsert: {key: [id], order-by: [revision]}";
            case ROLLUP ->
                "rollup: {window: {tumbling: 1h}, group-by: [id], aggregates: {n: count()}}";
            case HISTORY -> "history: {key: [id]}";
          };
      this.cli = cli;
      this.job = job;
      this.file =
          Files.writeString(directory.resolve(name + ".yaml"), PIPELINE.formatted(name, block));
    }

    void withKafka(Path events, Path older) {
      run("produce", events).exits(0);
      run("check", "--connect", "--sample", older).exits(0);
      run("run", "--drain").exits(0);
      String streamed = snapshot();
      assertThat(ids()).containsExactly("ann", "bob", "cat");
      assertThat(run("peek", "dead").exits(0).lines()).hasSize(1);
      run("repair", "--until-caught-up").exits(0);
      run("replay", "--until-caught-up").exits(0);
      assertThat(run("wait", "--until", at("11:00"), "--timeout", "0s").exits(0).out())
          .contains("complete up to");
      assertThat(run("audit").exits(0).out()).contains("3 correct");
      run("backfill", "--source-file", older).exits(0);
      assertThat(run("changes", "--from-snapshot", streamed).exits(0).lines()).hasSize(1);
      run("rollback", "--to-snapshot", streamed).exits(0);
      assertThat(ids()).containsExactly("ann", "bob", "cat");
      // It takes only the savepoint of a job with Flink's own Kafka source.
      assertThat(run("offsets", directory).exits(2).err()).contains("_metadata");
    }

    void withoutKafka() {
      assertThat(run("runs", "--json").exits(0).lines()).hasSize(1);
      assertThat(run("status").exits(0).out()).contains("4 read");
      assertThat(run("publish", "--force").exits(0).out()).contains("No data is staged");
      Outcome restated = run("restate", "--from", at("10:00"), "--to", at("11:00"));
      if (job == Job.ROLLUP) {
        assertThat(restated.exits(0).out()).contains("Restated 2 rows");
      } else {
        assertThat(restated.exits(2).err()).contains("Only a rollup");
      }
      run("maintain", "--once").exits(0);
      run("erase", "--column", "id", "--value", "bob").exits(0);
      assertThat(ids()).containsExactly("ann", "cat");
    }

    private String snapshot() {
      return Json.parse(run("status", "--json", "--brief").exits(0).out())
          .required("snapshot_id")
          .asText();
    }

    private List<String> ids() {
      return run("scan").exits(0).lines().stream()
          .map(line -> Json.parse(line).required("id").asText())
          .sorted()
          .toList();
    }

    private Outcome run(String command, Object... options) {
      visited.add(command);
      return cli.run(Stream.concat(Stream.of(command, file), Stream.of(options)).toArray());
    }
  }
}
