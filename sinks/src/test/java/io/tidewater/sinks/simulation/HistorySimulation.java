package io.tidewater.sinks.simulation;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.Gate;
import io.tidewater.sinks.History;
import io.tidewater.sinks.Rig;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.commit.BatchChain;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.history.HistoryUpdater;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.settings.HistorySettings;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.write.TableWriter;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Rollback;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Two jobs that write one history's changes in any order, while things go wrong around them. */
final class HistorySimulation {
  private static final TableIdentifier CHANGES = TableIdentifier.of("db", "changes");
  private static final TableIdentifier HISTORY = TableIdentifier.of("db", "history");
  private static final List<NestedField> VALUES =
      List.of(
          optional(1, "key", Types.LongType.get()),
          optional(2, "tier", Types.StringType.get()),
          optional(3, "revision", Types.LongType.get()));
  private static final String DELETED = "deleted";

  /** A null tier is a value like any other. */
  private record Edit(long key, long time, long revision, String tier) {
    RowData toRow() {
      boolean deletes = DELETED.equals(tier);
      return GenericRowData.of(
          key,
          deletes ? null : StringData.fromString(tier),
          revision,
          StringData.fromString(deletes ? History.DELETE : "set"),
          TimestampData.fromEpochMillis(time));
    }
  }

  private final InMemoryCatalog catalog = new InMemoryCatalog();
  private final Random random;
  private final Path scratch;
  private final Map<String, Integer> counts;
  private final List<Job> jobs = new ArrayList<>();
  private final boolean isGated;
  private boolean isCalm;

  HistorySimulation(long seed, Path scratch, Map<String, Integer> counts) {
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
    this.scratch = scratch;
    this.counts = counts;
    this.isGated = seed % 4 >= 2;
    Map<String, String> properties =
        Map.of(
            "format-version",
            String.valueOf(2 + seed % 2),
            TableProperties.MAX_SNAPSHOT_AGE_MS,
            "1");
    Schema changes =
        schema(
            optional(4, History.CHANGE, Types.StringType.get()),
            optional(5, History.CHANGED_AT, Types.TimestampType.withZone()));
    Schema history =
        schema(
            optional(4, History.VALID_FROM, Types.TimestampType.withZone()),
            optional(5, History.VALID_TO, Types.TimestampType.withZone()),
            optional(6, History.IS_CURRENT, Types.BooleanType.get()));
    catalog.initialize("test", Map.of());
    catalog.createNamespace(Namespace.of("db"));
    catalog.createTable(CHANGES, changes, PartitionSpec.unpartitioned(), properties);
    catalog.createTable(
        HISTORY,
        history,
        random.nextBoolean()
            ? PartitionSpec.unpartitioned()
            : PartitionSpec.builderFor(history).identity(History.IS_CURRENT).build(),
        properties);

    List<Edit> edits = new ArrayList<>();
    for (long revision = 0; revision < 60; revision++) {
      Edit edit =
          new Edit(
              random.nextInt(4),
              random.nextInt(-10, 15),
              revision,
              Arrays.asList("A", "A", "B", "B", null, DELETED).get(random.nextInt(6)));
      edits.addAll(Collections.nCopies(random.nextInt(4) == 0 ? 2 : 1, edit));
    }
    Collections.shuffle(edits, random);
    jobs.add(new Job("live", edits.subList(0, edits.size() / 2)));
    jobs.add(new Job("repair", edits.subList(edits.size() / 2, edits.size())));
  }

  void run() {
    while (jobs.stream().anyMatch(job -> job.readIn(catalog.loadTable(CHANGES)) < job.log.size())) {
      meddleOrStep();
    }
    isCalm = true;
    jobs.get(0).step();
    Staging.publish(catalog.loadTable(HISTORY));
    assertThat(rowsOf(catalog.loadTable(HISTORY)))
        .isNotEmpty()
        .isEqualTo(batch(jobs.stream().flatMap(job -> job.log.stream()).toList()));
    jobs.forEach(Job::crash);
  }

  private void meddleOrStep() {
    int choice = random.nextInt(20);
    if (choice < 3) {
      TableIdentifier table = random.nextBoolean() ? CHANGES : HISTORY;
      new Upkeep(catalog, table.toString(), scratch)
          .run(
              new UpkeepPolicy(UpkeepPolicy.Effort.THOROUGH, Duration.ofDays(1)),
              EnumSet.of(Chore.COMPACT, Chore.EXPIRE))
          .forEach(outcome -> count(outcome.chore() + " of " + table.name()));
    } else if (choice == 3 && Staging.isHolding(catalog.loadTable(HISTORY))) {
      Rollback.discardStaged(catalog, HISTORY.toString());
      count("discards");
    } else if (choice == 4 && jobs.stream().noneMatch(job -> job.isBusy)) {
      rollBackTheChangesAlone();
    } else {
      jobs.get(random.nextInt(jobs.size())).step();
    }
    check();
  }

  /** As another engine would, which knows nothing of the history. */
  private void rollBackTheChangesAlone() {
    Table changes = catalog.loadTable(CHANGES);
    Snapshot head = changes.currentSnapshot();
    if (head != null && head.parentId() != null && changes.snapshot(head.parentId()) != null) {
      jobs.forEach(Job::crash);
      changes.manageSnapshots().rollbackTo(head.parentId()).commit();
      count("rollbacks of changes");
    }
  }

  private void check() {
    Table published = catalog.loadTable(HISTORY);
    for (Table table :
        Staging.isHolding(published)
            ? List.of(published, Staging.view(published))
            : List.of(published)) {
      assertNoOverlap(table);
      assertThat(rowsOf(table))
          .as("the history of what its progress says was read")
          .isEqualTo(
              batch(
                  jobs.stream()
                      .flatMap(job -> job.log.subList(0, job.readIn(table)).stream())
                      .toList()));
    }
  }

  private static void assertNoOverlap(Table table) {
    Map<Object, List<Record>> byKey =
        TestTables.rows(table).stream().collect(Collectors.groupingBy(row -> row.getField("key")));
    for (List<Record> rows : byKey.values()) {
      rows.sort(Comparator.comparing(row -> millis(row, History.VALID_FROM)));
      for (int i = 0; i + 1 < rows.size(); i++) {
        assertThat(rows.get(i).getField(History.IS_CURRENT)).isEqualTo(false);
        assertThat(millis(rows.get(i), History.VALID_TO))
            .isLessThanOrEqualTo(millis(rows.get(i + 1), History.VALID_FROM));
      }
    }
  }

  private static List<String> batch(List<Edit> edits) {
    List<String> rows = new ArrayList<>();
    edits.stream()
        .collect(Collectors.groupingBy(Edit::key))
        .forEach(
            (key, ofKey) -> {
              Map<Long, Edit> byTime = new TreeMap<>();
              ofKey.forEach(
                  edit ->
                      byTime.merge(
                          edit.time,
                          edit,
                          BinaryOperator.maxBy(Comparator.comparingLong(Edit::revision))));
              List<Edit> turns = new ArrayList<>();
              for (Edit edit : byTime.values()) {
                if (turns.isEmpty()
                    || !Objects.equals(turns.get(turns.size() - 1).tier, edit.tier)) {
                  turns.add(edit);
                }
              }
              for (int i = 0; i < turns.size(); i++) {
                Edit turn = turns.get(i);
                boolean isLast = i == turns.size() - 1;
                if (!DELETED.equals(turn.tier)) {
                  rows.add(
                      line(
                          key,
                          turn.tier,
                          turn.revision,
                          turn.time,
                          isLast ? null : turns.get(i + 1).time,
                          isLast));
                }
              }
            });
    return rows.stream().sorted().toList();
  }

  private static List<String> rowsOf(Table table) {
    return TestTables.rows(table).stream()
        .map(
            row ->
                line(
                    row.get(0),
                    row.get(1),
                    row.get(2),
                    millis(row, History.VALID_FROM),
                    millis(row, History.VALID_TO),
                    row.get(5)))
        .sorted()
        .toList();
  }

  private static String line(Object... values) {
    return Arrays.toString(values);
  }

  private static Long millis(Record row, String column) {
    return row.getField(column) instanceof OffsetDateTime time
        ? Long.valueOf(time.toInstant().toEpochMilli())
        : null;
  }

  private static Schema schema(NestedField... own) {
    return new Schema(Stream.concat(VALUES.stream(), Stream.of(own)).toList());
  }

  private void count(String happening) {
    counts.merge(happening, 1, Integer::sum);
  }

  private boolean chance(int oneIn, String happening) {
    boolean happens = !isCalm && random.nextInt(oneIn) == 0;
    if (happens) {
      count(happening);
    }
    return happens;
  }

  private final class Job {
    private final String name;
    private final List<Edit> log;
    private TableWriter writer;
    private TableCommitter committer;
    private HistoryUpdater keeper;
    private BatchChain chain;
    private boolean isBusy;

    Job(String name, List<Edit> log) {
      this.name = name;
      this.log = log;
    }

    int readIn(Table table) {
      return TableProgress.of(table, name).counts().getOrDefault("read", 0L).intValue();
    }

    void step() {
      if (isBusy) {
        return;
      }
      isBusy = true;
      try {
        readAndCommit();
      } catch (Crash e) {
        crash();
      } finally {
        isBusy = false;
      }
    }

    void crash() {
      if (writer != null) {
        writer.close();
      }
      writer = null;
    }

    private void readAndCommit() {
      if (writer == null) {
        start();
      }
      int from = readIn(catalog.loadTable(CHANGES));
      int to = Math.min(log.size(), from + 1 + random.nextInt(6));
      log.subList(from, to).forEach(edit -> writer.upsert(edit.toRow(), Change.DECLARED_SCHEMA));
      chain.add(
          writer.cut(
              new Advance(Map.of(), List.of(), Map.of("read", (long) to - from), List.of())));
      crashSometimes("crashes before the changes");
      committer.commit(chain.cut(1, null), TableCommitter.Origin.LIVE);
      crashSometimes("crashes between the tables");
      keeper.catchUp();
    }

    private void start() {
      Table changes = catalog.loadTable(CHANGES);
      SinkLayout layout =
          SinkLayout.of(
              changes,
              CHANGES.toString(),
              name,
              changes.schema(),
              List.of("key", History.CHANGED_AT),
              List.of("revision"));
      WriterLimits limits = new WriterLimits(scratch.toString(), 1 << 20, 4, 1);
      writer =
          TableWriter.open(
              new SinkTables(catalog.loadTable(CHANGES), null),
              layout,
              limits,
              new TableWriter.Share(0, 1));
      committer = new TableCommitter(new SinkTables(changes, null), layout, limits);
      chain = new BatchChain(layout.tableId(), TableProgress.of(changes, name), null);
      keeper =
          new HistoryUpdater(
              Staging.view(
                  WatchedOperations.watch(
                      catalog.loadTable(HISTORY), () -> {}, this::commitUnreliably)),
              new SinkTables(changes, null),
              layout,
              new HistorySettings(HISTORY.toString(), List.of("tier"), List.of(), false, false),
              limits,
              isGated
                  ? Rig.ruleOf(commit -> new Gate.Verdict(!chance(2, "holds"), Map.of()))
                  : null);
    }

    private void commitUnreliably(Runnable commit) {
      crashSometimes("crashes before the history");
      if (chance(4, "races")) {
        meddleOrStep();
      }
      commit.run();
      check();
      crashSometimes("crashes after the history");
      if (chance(8, "false failures")) {
        throw new CommitFailedException("It landed, but the client does not know");
      }
    }

    private void crashSometimes(String when) {
      if (chance(10, when)) {
        throw new Crash();
      }
    }
  }
}
