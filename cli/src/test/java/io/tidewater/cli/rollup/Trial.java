package io.tidewater.cli.rollup;

import static io.tidewater.cli.rollup.CrashingCatalog.Moment.AFTER_COMMIT;
import static io.tidewater.cli.rollup.CrashingCatalog.Moment.BEFORE_COMMIT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.rollup.CrashingCatalog.Moment;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.catalog.TableIdentifier;

/** One seed's rollup, its events and its mishaps. */
final class Trial implements AutoCloseable {
  private static final String RESULTS = "orders";
  private static final String EVENTS = "orders_events";

  /** The first {@link #STEPS} are brought about, and the rest are observed. */
  enum Happening {
    CRASH_BEFORE_EVENTS,
    CRASH_AFTER_EVENTS,
    CRASH_BEFORE_RESULTS,
    CRASH_AFTER_RESULTS,
    CRASH_BEFORE_REPAIR,
    CRASH_AFTER_REPAIR,
    OLD_SAVEPOINT,
    REPAIR_BESIDE_LIVE,
    CHECKPOINTS_DELETED,
    LATE_EVENTS,
    COPIES_DROPPED,
    SESSIONS_JOINED
  }

  static final List<Happening> STEPS = List.of(Happening.values()).subList(0, 8);

  private final Set<Happening> happened = EnumSet.noneOf(Happening.class);
  private final Random random;
  private final Path directory;
  private final boolean halts;
  private final Shape shape;
  private final boolean dedupes;
  private final TestPipeline pipeline;
  private final RandomSales sales;
  private final CrashingCatalog.Switches switches;
  private long eventsAtSavepoint;

  /** If it {@code halts}, jobs that crash do so in JVMs of their own. */
  Trial(TestBroker broker, Path directory, long seed, boolean halts) throws IOException {
    // Random's first numbers are alike for neighbouring seeds.
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
    this.directory = directory;
    this.halts = halts;
    this.shape = Shape.number(seed, random);
    this.dedupes = (seed + seed / 4) % 2 == 1;
    int partitions = 1 + random.nextInt(3);
    long quarter = shape.step().toSeconds() / 4;
    String options =
        "window: %s, aggregates: %s".formatted(shape.yaml(), Batch.AGGREGATES)
            + (dedupes ? ", dedupe-by: [id]" : "")
            + (shape instanceof Shape.Sessions || random.nextBoolean()
                ? ""
                : ", allowed-lateness: %ds".formatted(quarter * random.nextInt(1, 7)));
    String time = "{column: at, out-of-orderness: %ds}".formatted(quarter * random.nextInt(6));
    System.out.printf("-Dseed=%d: %d partitions, %s, %s%n", seed, partitions, time, options);
    this.pipeline =
        Rollups.ofSales(new TestPipeline(broker, directory, partitions), options)
            .with("event-time", time);
    this.sales = new RandomSales(pipeline, partitions, shape, random.nextLong());
    this.switches = CrashingCatalog.install(pipeline);
  }

  /** Takes these steps and some more at random, checks the outcome, and tells what took place. */
  Set<Happening> run(List<Happening> steps, int more) throws Exception {
    sales.sendBatch();
    pipeline.catchUp("--parallelism", parallelism());
    eventsAtSavepoint = storedEvents();
    List<JsonNode> firstRows = pipeline.rows();
    FileUtils.copy(flinkPath(Rollups.savepoint(pipeline)), flinkPath(oldSavepoint()), false);
    for (int i = 0; i < more; i++) {
      take(STEPS.get(random.nextInt(STEPS.size())));
      if (random.nextInt(3) == 0) {
        deleteCheckpoints();
      }
      if (random.nextInt(3) == 0) {
        System.out.println("  repair");
        Rollups.catchUp(pipeline, "repair");
      }
    }
    for (Happening step : steps) {
      take(step);
    }
    pipeline.command("audit").exits(0);
    pipeline.catchUp("--drain", "--parallelism", parallelism());
    Rollups.catchUp(pipeline, "repair");

    assertBatchAnswer();
    assertThat(pipeline.command("audit").exits(0).lines().get(0))
        .endsWith(": " + pipeline.rows().size() + " correct");
    assertCountsAddUp();
    assertRepairChangesNothing();
    if (shape instanceof Shape.Sessions
        && pipeline.rows().stream()
            .anyMatch(row -> firstRows.stream().filter(old -> absorbs(row, old)).count() > 1)) {
      happened.add(Happening.SESSIONS_JOINED);
    }
    return happened;
  }

  private void take(Happening step) throws Exception {
    System.out.println("  " + step);
    if (step == Happening.CHECKPOINTS_DELETED) {
      deleteCheckpoints();
      return;
    }
    sales.sendBatch();
    boolean tookPlace =
        switch (step) {
          case CRASH_BEFORE_EVENTS -> crash("run", EVENTS, BEFORE_COMMIT);
          case CRASH_AFTER_EVENTS -> crash("run", EVENTS, AFTER_COMMIT);
          case CRASH_BEFORE_RESULTS -> crash("run", RESULTS, BEFORE_COMMIT);
          case CRASH_AFTER_RESULTS -> crash("run", RESULTS, AFTER_COMMIT);
          case CRASH_BEFORE_REPAIR -> crashRepair(BEFORE_COMMIT);
          case CRASH_AFTER_REPAIR -> crashRepair(AFTER_COMMIT);
          case OLD_SAVEPOINT -> restoreOldSavepoint();
          case REPAIR_BESIDE_LIVE -> repairBesideLive();
          default -> throw new IllegalArgumentException(step + " is not a step");
        };
    if (tookPlace) {
      happened.add(step);
    }
  }

  private void deleteCheckpoints() throws IOException {
    System.out.println("  no checkpoints");
    Rollups.deleteCheckpoints(pipeline);
    happened.add(Happening.CHECKPOINTS_DELETED);
  }

  private boolean crash(String command, String table, Moment moment) throws Exception {
    Object[] arguments =
        pipeline.arguments(command, "--until-caught-up", "--parallelism", parallelism());
    if (command.equals("run")) {
      // Upkeep's commits would set the crash off too.
      arguments = Stream.concat(Stream.of(arguments), Stream.of("--no-maintain")).toArray();
    }
    switches.arm(table, moment, halts);
    Outcome outcome;
    if (halts) {
      List<String> options = List.of("-Djava.io.tmpdir=" + directory);
      try (CliProcess job = pipeline.cli().spawnWith(List.of(), options, arguments)) {
        outcome = job.outcome();
      }
    } else {
      try (BackgroundCommand job = pipeline.cli().start(arguments)) {
        outcome = job.outcome();
      }
    }
    boolean crashed = switches.reset(table, moment);
    int exitCodeOfCrash = halts ? CrashingCatalog.HALTED : 1;
    outcome.exits(crashed ? exitCodeOfCrash : 0);
    return crashed;
  }

  private boolean crashRepair(Moment moment) throws Exception {
    pipeline.catchUp("--parallelism", parallelism());
    return crash("repair", RESULTS, moment);
  }

  private boolean restoreOldSavepoint() {
    boolean isOlder = storedEvents() > eventsAtSavepoint;
    pipeline.catchUp("--from-savepoint", oldSavepoint(), "--parallelism", parallelism());
    return isOlder;
  }

  private boolean repairBesideLive() {
    long repairedBefore = repairsRead();
    try (BackgroundCommand repair = pipeline.cli().start(pipeline.arguments("repair"));
        BackgroundCommand live = pipeline.start("--parallelism", parallelism())) {
      for (int batch = 0; batch < 3; batch++) {
        pipeline.awaitRead(live, sales.sent().size());
        sales.sendBatch();
      }
      repair.awaitThat("a repair", () -> repairsRead() > repairedBefore);
      live.stop().exits(0);
      repair.stop().exits(0);
    }
    return true;
  }

  private void assertBatchAnswer() {
    var counted = dedupes ? Batch.lastCopies(sales.sent(), shape) : sales.sent();
    assertThat(Rows.of(pipeline, Batch.COLUMNS))
        .containsExactlyElementsOf(Batch.rows(counted, shape));
    if (counted.size() < sales.sent().size()) {
      happened.add(Happening.COPIES_DROPPED);
    }
  }

  private void assertCountsAddUp() {
    int sent = sales.sent().size();
    assertThat(pipeline.count("read")).as("read").isEqualTo(sent);
    assertThat(pipeline.count("accepted") + pipeline.count("held")).as("taken").isEqualTo(sent);
    assertThat(Rollups.backlog(pipeline)).as("backlog").isZero();
    assertThat(storedEvents()).as("stored events").isEqualTo(sent);
    if (pipeline.count("held") > 0) {
      happened.add(Happening.LATE_EVENTS);
    }
  }

  private void assertRepairChangesNothing() {
    List<JsonNode> rows = pipeline.rows();
    long snapshot = pipeline.table().currentSnapshot().snapshotId();
    Rollups.catchUp(pipeline, "repair");
    assertThat(pipeline.rows()).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(pipeline.table().currentSnapshot().snapshotId()).as("snapshot").isEqualTo(snapshot);
  }

  private static boolean absorbs(JsonNode session, JsonNode other) {
    Instant start = Instant.parse(other.get("window_start").asText());
    return session.get("city").equals(other.get("city"))
        && !start.isBefore(Instant.parse(session.get("window_start").asText()))
        && start.isBefore(Instant.parse(session.get("window_end").asText()));
  }

  private long storedEvents() {
    var events = pipeline.catalog().loadTable(TableIdentifier.of("shop", EVENTS));
    return Long.parseLong(
        events.currentSnapshot().summary().getOrDefault(SnapshotSummary.TOTAL_RECORDS_PROP, "0"));
  }

  private long repairsRead() {
    return pipeline.status().required("repair").required("read").asLong();
  }

  private int parallelism() {
    return 1 + random.nextInt(3);
  }

  private Path oldSavepoint() {
    return directory.resolve("old-savepoint");
  }

  private static org.apache.flink.core.fs.Path flinkPath(Path path) {
    return new org.apache.flink.core.fs.Path(path.toString());
  }

  @Override
  public void close() {
    pipeline.close();
  }
}
