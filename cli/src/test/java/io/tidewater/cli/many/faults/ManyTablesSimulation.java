package io.tidewater.cli.many.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.many.faults.ModelTable.Kind;
import io.tidewater.cli.many.faults.SentRecord.Form;
import io.tidewater.cli.run.CrampedJob;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.progress.Counts;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.util.SnapshotUtil;

/** One pipeline with every kind of table, taken through a seeded series of runs that end badly. */
final class ManyTablesSimulation implements AutoCloseable {
  private static final Instant BEGINNING = Instant.parse("2026-03-02T00:00:00Z");
  private static final int PARTITIONS = 3;
  private static final int WAVE = 40;
  private static final String UNNAMEABLE = "../x";

  private enum Step {
    KILL_WHILE_STREAMING,
    KILL_WHILE_CATCHING_UP,
    ROLL_ONE_BACK,
    RUN_WITH_LITTLE_MEMORY,
    REPAIR
  }

  private final TestBroker broker;
  private final ManyTables many;
  private final Mishaps mishaps;
  private final Random random;
  private final Path file;
  private final List<String> topics = new ArrayList<>();
  private final List<ModelTable> tables = new ArrayList<>();

  /** Those whose late events wait for repair. */
  private final List<ModelTable> holding = new ArrayList<>();

  private final List<SentRecord> sent = new ArrayList<>();
  private final Map<List<?>, Long> ends = new HashMap<>();
  private long nextNumber;
  private int kills;

  ManyTablesSimulation(TestBroker broker, Path directory, long seed) {
    this.broker = broker;
    this.many = new ManyTables(broker, directory);
    this.mishaps = new Mishaps(many);
    this.random = new Random(new Random(seed).nextLong());
    String mixed = many.name() + ".mixed";
    topics.add(mixed);
    var entries = new StringBuilder();
    for (Kind kind : Kind.values()) {
      String word = kind.name().toLowerCase(Locale.ROOT);
      boolean hasOwnTopic = (seed % 2 == 0) == (kind == Kind.INGEST || kind == Kind.HISTORY);
      String topic = hasOwnTopic ? many.name() + "." + word : mixed;
      var table = new ModelTable("fixed." + word, kind, topic, random.nextBoolean() ? "a" : "b");
      boolean holds = kind == Kind.ROLLUP || random.nextBoolean();
      entries.append(table.entry(holds ? ", late: {policy: hold}" : ""));
      tables.add(table);
      if (holds) {
        holding.add(table);
      }
      if (hasOwnTopic) {
        topics.add(topic);
      }
    }
    for (String type : List.of("a", "b", "rare")) {
      tables.add(new ModelTable("by_type." + type, Kind.INGEST, mixed, type));
    }
    topics.forEach(topic -> many.createTopic(topic, PARTITIONS));
    this.file =
        many.write(
            mishaps.catalogOption()
                + """
                source: {topics: %s, brokers: BROKERS}
                event-time: {column: at, out-of-orderness: 10m}
                columns: {id: string, n: long, at: timestamptz}
                flink: {parallelism.default: 2}
                tables:
                  - {job: ingest, topics: [%s], table: {name: 'by_type.{field:type}'}}
                %s"""
                    .formatted(topics, mixed, entries));
  }

  /** Takes each kind of step but repair once, and then so many at random. */
  void run(int randomSteps) throws Exception {
    List<Step> steps =
        new ArrayList<>(
            List.of(Step.KILL_WHILE_CATCHING_UP, Step.ROLL_ONE_BACK, Step.RUN_WITH_LITTLE_MEMORY));
    random.ints(randomSteps, 0, Step.values().length).forEach(n -> steps.add(Step.values()[n]));
    Collections.shuffle(steps, random);
    steps.add(0, Step.KILL_WHILE_STREAMING);
    for (Step step : steps) {
      take(step);
      mishaps.revive(random.nextInt(-1, 6));
      tables.forEach(table -> verify(table, !holding.contains(table)));
    }
    finish();
  }

  @Override
  public void close() {
    many.close();
    mishaps.close();
  }

  private void take(Step step) throws Exception {
    switch (step) {
      case KILL_WHILE_STREAMING -> {
        mishaps.killAfter(random.nextInt(4, 24));
        try (BackgroundCommand run = many.start("run", "--no-maintain", "--parallelism", tasks())) {
          for (int wave = 0; wave < 4; wave++) {
            sendWave();
            run.awaitThat("the wave is in", () -> mishaps.isKilled() || hasAll(tables.get(1)));
          }
          run.stop().exits(0);
        }
      }
      case KILL_WHILE_CATCHING_UP -> {
        sendWave();
        mishaps.killAfter(random.nextInt(1, 7));
        Outcome outcome = many.tryToCatchUp("--parallelism", tasks());
        outcome.exits(mishaps.isKilled() ? 1 : 0);
      }
      case ROLL_ONE_BACK -> rollOneBack();
      case RUN_WITH_LITTLE_MEMORY -> {
        sendWave();
        CrampedJob.catchUp(file, topics, many.cli().home());
      }
      case REPAIR -> many.command("repair", "--until-caught-up").exits(0);
    }
    kills += mishaps.isKilled() ? 1 : 0;
  }

  private void rollOneBack() {
    List<ModelTable> written =
        tables.stream().filter(table -> progressOf(table).batch().number() > 0).toList();
    int tableChoice = random.nextInt(1000);
    int snapshotChoice = random.nextInt(1000);
    ModelTable chosen = written.get(tableChoice % written.size());
    List<Long> snapshots = SnapshotUtil.currentAncestorIds(many.table(chosen.name()));
    // The newest is chosen only if there is no other.
    long target =
        snapshots.get(snapshots.size() - 1 - snapshotChoice % Math.max(1, snapshots.size() - 1));
    List<ModelTable> others = tables.stream().filter(table -> !table.equals(chosen)).toList();
    List<Progress> before = others.stream().map(this::progressOf).toList();
    // The last job's commit has long since landed or failed when somebody rolls back.
    mishaps.forgetLastCommit();

    many.command("rollback", "--table", chosen.name(), "--to-snapshot", target).exits(0);

    assertThat(others.stream().map(this::progressOf)).isEqualTo(before);
  }

  private void finish() {
    sendWave();
    send(topics.get(0), Form.ROW, "rare", nextNumber++);
    many.tryToCatchUp("--parallelism", tasks(), "--drain").exits(0);
    Map<String, Progress.LastBatch> heads =
        tables.stream()
            .collect(Collectors.toMap(ModelTable::name, table -> progressOf(table).batch()));
    assertThat(new NotedCuts(many, tables).verify(sent)).contains(heads);
    many.command("repair", "--until-caught-up").exits(0);

    for (ModelTable table : tables) {
      assertThat(hasAll(table)).as("%s has read its topic", table.name()).isTrue();
      verify(table, true);
    }
    String deadLetters = broker.text(List.of(many.name() + ".dead"));
    for (SentRecord record : sent) {
      boolean isDead =
          (record.type().equals(UNNAMEABLE) && record.topic().equals(topics.get(0)))
              || tables.stream()
                  .anyMatch(
                      table ->
                          table.topic().equals(record.topic())
                              && !table.dead(List.of(record)).isEmpty());
      assertThat(deadLetters.contains(record.tag())).as("%s is dead", record).isEqualTo(isDead);
    }
    assertThat(kills).isPositive();
  }

  /** Whatever has happened, a table is exactly the result of the records before its offsets. */
  private void verify(ModelTable table, boolean hasAllItsRows) {
    Progress progress = progressOf(table);
    List<SentRecord> read = table.read(sent, progress.topics());
    long taken = table.taken(read).size();
    long dead = table.dead(read).size();
    Map<String, Long> counts = progress.counts();
    assertThat(
            List.of(
                counts.getOrDefault(Counts.READ, 0L),
                counts.getOrDefault(Counts.ACCEPTED, 0L) + counts.getOrDefault(Counts.HELD, 0L),
                counts.getOrDefault(Counts.DEAD, 0L),
                counts.getOrDefault(Counts.IGNORED, 0L)))
        .as("read, accepted or held, dead and ignored in %s", table)
        .containsExactly((long) read.size(), taken, dead, read.size() - taken - dead);
    if (hasAllItsRows && !read.isEmpty()) {
      assertThat(many.cells(table.name(), table.kind().columns))
          .as("the rows of %s", table)
          .isEqualTo(table.rows(table.taken(read)));
    }
  }

  private boolean hasAll(ModelTable table) {
    return table.read(sent, progressOf(table).topics()).size()
        == sent.stream().filter(record -> record.topic().equals(table.topic())).count();
  }

  private Progress progressOf(ModelTable table) {
    return many.progress(table.name());
  }

  private int tasks() {
    return random.nextInt(1, 4);
  }

  /** Its records come in any order, so that many are late. */
  private void sendWave() {
    for (String topic : topics) {
      List<Long> numbers =
          LongStream.range(nextNumber, nextNumber + WAVE).boxed().collect(Collectors.toList());
      nextNumber += WAVE;
      Collections.shuffle(numbers, random);
      for (long n : numbers) {
        int luck = random.nextInt(100);
        Form form =
            luck < 2
                ? Form.NOT_JSON
                : luck < 6 ? Form.WITH_BAD_VALUE : luck < 20 ? Form.DELETE : Form.ROW;
        int pick = random.nextInt(100);
        String type = pick < 2 ? "rare" : pick < 5 ? UNNAMEABLE : pick < 50 ? "a" : "b";
        send(topic, form, type, n);
      }
    }
  }

  private void send(String topic, Form form, String type, long n) {
    int partition = random.nextInt(PARTITIONS);
    long offset = ends.merge(List.of(topic, partition), 1L, Long::sum) - 1;
    var record =
        new SentRecord(
            topic,
            partition,
            offset,
            form,
            type,
            "k" + random.nextInt(8),
            n,
            BEGINNING.plusSeconds(90 * n));
    sent.add(record);
    many.send(topic, partition, record.json());
  }
}
