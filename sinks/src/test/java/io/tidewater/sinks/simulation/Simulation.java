package io.tidewater.sinks.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.simulation.Outsider.StoredRow;
import io.tidewater.sinks.upkeep.Chore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Two jobs, upkeep and another engine take random turns at one table, and every snapshot is
 * checked.
 */
final class Simulation {
  static final TableIdentifier NAME = TableIdentifier.of("db", "events");
  private static final TableIdentifier TOMBSTONES = Tombstones.tableFor(NAME);

  private static final int STEPS = 160;

  enum Shape {
    UNPARTITIONED,
    /** Keys move between partitions. */
    BY_DAY,
    /** Buckets decide which writer owns a key. */
    BY_BUCKET,
    /** Keys stay in their partition, which leaves the index when it goes cold. */
    BY_KEY_COLUMN,
    /** No key. */
    APPEND;

    PartitionSpec spec(Schema schema) {
      PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
      return switch (this) {
        case UNPARTITIONED -> spec.build();
        case BY_DAY, APPEND -> spec.identity("day").build();
        case BY_BUCKET -> spec.bucket("id", 3).build();
        case BY_KEY_COLUMN -> spec.identity("region").build();
      };
    }
  }

  final Oracle oracle;
  final Path scratch;
  private final Random random;
  private final Shape shape;
  private final Map<String, Integer> counts;
  private final InMemoryCatalog catalog = new InMemoryCatalog();
  private final List<SimulatedJob> jobs = new ArrayList<>();
  private final SimulatedStore store = new SimulatedStore();
  private final Caretaker caretaker;

  /** How a catalog that keeps only one snapshot forgets the others; null for any other. */
  private final Forgetting keepsOne;

  private boolean calm;

  private int depth;

  Simulation(
      long seed,
      Shape shape,
      int formatVersion,
      Function<Random, Oracle> oracles,
      Path scratch,
      Map<String, Integer> counts) {
    this.random = new Random(seed);
    this.keepsOne =
        seed % 7 == 5 ? Forgetting.PARENT_IDS : seed % 7 == 6 ? Forgetting.EVERYTHING : null;
    this.shape = shape;
    this.scratch = scratch;
    this.counts = counts;
    this.caretaker = new Caretaker(this, random);
    catalog.initialize("simulation", Map.of());
    catalog.createNamespace(Namespace.of("db"));
    Map<String, String> properties =
        Map.of(
            "format-version",
            "" + formatVersion,
            "commit.manifest.min-count-to-merge",
            "6",
            "commit.retry.min-wait-ms",
            "1",
            "history.expire.max-snapshot-age-ms",
            "1",
            "history.expire.min-snapshots-to-keep",
            "" + (1 + random.nextInt(5)));
    this.oracle = oracles.apply(random);
    Table table =
        catalog.createTable(NAME, oracle.schema(), shape.spec(oracle.schema()), properties);
    if (oracle.isPartial()) {
      VersionsColumn.addTo(table);
    }
    List<String> key = shape == Shape.APPEND ? List.of() : List.of("region", "id");
    List<String> order = shape == Shape.APPEND ? List.of() : List.of("version");

    for (String job : List.of("live", "repair")) {
      SinkLayout layout =
          SinkLayout.of(
                  table, NAME.toString(), job, VersionsColumn.without(table.schema()), key, order)
              .toBuilder()
              .partial(oracle.isPartial())
              .build();
      if (layout.isKeyed() && jobs.isEmpty()) {
        catalog.createTable(
            TOMBSTONES, Tombstones.newSchema(layout), PartitionSpec.unpartitioned(), properties);
      }
      jobs.add(new SimulatedJob(this, layout, oracle.logs().get(job), random));
    }
  }

  void run() {
    try {
      for (int step = 0; step < STEPS; step++) {
        // No commit is under way, so only its name can save a file that is still to be committed.
        store.age();
        step();
      }
      calm = true;
      jobs.forEach(SimulatedJob::finish);
      store.age();
      caretaker.round(EnumSet.of(Chore.EXPIRE, Chore.ORPHANS));
      oracle.checkRows(TestTables.rows(table()));
      if (shape != Shape.APPEND) {
        Map<Event.Key, Long> stored = new HashMap<>();
        for (Record row : TestTables.rows(load(TOMBSTONES))) {
          Event.Key key = new Event.Key(row.get(0, String.class), row.get(1, Long.class));
          stored.merge(key, row.get(2, Long.class), Math::max);
        }
        assertThat(stored).isEqualTo(oracle.tombstones());
      }
    } finally {
      jobs.forEach(SimulatedJob::close);
    }
  }

  Table table() {
    return load(NAME);
  }

  Table load(TableIdentifier name) {
    return WatchedOperations.storedIn(
        store,
        metadata ->
            keepsOne != null && name.equals(NAME) ? keepsOne.keeping(1, metadata) : metadata,
        catalog.loadTable(name));
  }

  SinkTables tables(
      Runnable beforeRefresh, Consumer<Runnable> main, Consumer<Runnable> tombstones) {
    return new SinkTables(
        WatchedOperations.watch(table(), beforeRefresh, main),
        shape == Shape.APPEND
            ? null
            : WatchedOperations.watch(load(TOMBSTONES), beforeRefresh, tombstones));
  }

  boolean chance(int oneIn) {
    return !calm && random.nextInt(oneIn) == 0;
  }

  void count(String what) {
    counts.merge(what, 1, Integer::sum);
  }

  /** Lets everyone take a few turns in the middle of someone's commit. */
  void interleave() {
    if (depth < 2) {
      depth++;
      for (int turns = 1 + random.nextInt(4); turns > 0; turns--) {
        step();
      }
      depth--;
    }
  }

  void hurryAJob() {
    jobs.get(random.nextInt(jobs.size())).hurry();
  }

  void commitUnreliably(Runnable commit) {
    if (chance(3)) {
      interleave();
    }
    if (chance(25)) {
      throw new Crash();
    }
    if (chance(25)) {
      throw new CommitStateUnknownException(new IllegalStateException("The request was lost"));
    }
    commit.run();
    if (chance(25)) {
      throw new Crash();
    }
    if (chance(15)) {
      count("unknown outcomes");
      interleave();
      throw random.nextBoolean()
          ? new CommitStateUnknownException(new IllegalStateException("The answer was lost"))
          : new CommitFailedException("A client sent the commit twice, and heard of the second");
    }
  }

  void jobCommitted(SimulatedJob job, Batch batch) {
    count("commits");

    String name = job.layout.job();
    Table table = table();
    long to = SimulatedJob.offsetIn(TableProgress.of(table, name));
    long judgedAt =
        batch.parts().stream()
            .filter(part -> part.bases() != null)
            .mapToLong(part -> part.bases().rows().sequence())
            .min()
            .orElse(Long.MAX_VALUE);
    if (oracle.isPartial() && addsMergedFile(table, batch)) {
      count("merges by the committer");
    }
    oracle.jobCommitted(
        table.currentSnapshot().snapshotId(), name, (int) to, judgedAt, TestTables.rows(table));
    assertThat(table.currentSnapshot().summary()).containsEntry("total-equality-deletes", "0");
    checkProgress(table);
  }

  private static boolean addsMergedFile(Table table, Batch batch) {
    return Integer.parseInt(table.currentSnapshot().summary().getOrDefault("added-data-files", "0"))
        > batch.parts().stream().mapToInt(part -> part.dataFiles().size()).sum();
  }

  private void step() {
    if (random.nextInt(100) < 84) {
      jobs.get(random.nextInt(jobs.size())).step();
      return;
    }
    try {
      actFromOutside(table(), random.nextInt(100));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void actFromOutside(Table table, int choice) throws IOException {
    if (table.currentSnapshot() == null) {
      return;
    }
    Outsider outsider = new Outsider(table, random);
    if (choice < 22) {
      caretaker.round(
          EnumSet.of(Chore.COMPACT, random.nextBoolean() ? Chore.TOMBSTONES : Chore.MANIFESTS));
    } else if (choice < 34) {
      caretaker.round(EnumSet.of(Chore.EXPIRE, Chore.ORPHANS));
    } else if (choice < 78 && oracle.outsiders() == Oracle.Outsiders.NOTHING) {
      caretaker.round(EnumSet.of(Chore.COMPACT));
    } else if (choice < 46) {
      if (outsider.compact()) {
        count("compactions");
        outsiderCommitted(table, List.of(), List.of());
      }
    } else if (choice < 78) {
      change(table, outsider);
    } else if (choice < 85) {
      rollBack(table, outsider);
    } else if (choice < 90) {
      expire(table);
    } else if (choice < 94) {
      count("changes of partitioning");
      boolean byDay = table.spec().fields().stream().anyMatch(field -> field.name().equals("day"));
      (byDay ? table.updateSpec().removeField("day") : table.updateSpec().addField("day")).commit();
    } else if (shape != Shape.APPEND && new Outsider(load(TOMBSTONES), random).compact()) {
      count("compactions of tombstones");
    }
  }

  private void change(Table table, Outsider outsider) throws IOException {
    if (oracle.outsiders() == Oracle.Outsiders.NOTHING) {
      return;
    }
    boolean isCareful = oracle.outsiders() == Oracle.Outsiders.CAREFUL_DELETES;
    boolean isSettled = isCareful && depth == 0 && random.nextInt(3) == 0;
    if (isSettled) {
      calm = true;
      jobs.forEach(SimulatedJob::settle);
      calm = false;
    }
    List<StoredRow> stored = outsider.pickRows();
    List<Record> rows = stored.stream().map(StoredRow::record).toList();
    if (stored.isEmpty()) {
      return;
    }
    if (isCareful ? isSettled : random.nextBoolean()) {
      count("outside deletes");
      outsider.replace(stored, List.of());
      outsiderCommitted(table, rows, List.of());
    } else {
      count("outside updates");
      outsider.replace(stored, rows.stream().map(oracle::edit).toList());
      outsiderCommitted(table, List.of(), rows);
    }
  }

  private void expire(Table table) {
    Forgetting engine = random.nextBoolean() ? Forgetting.SNAPSHOTS : Forgetting.PARENT_IDS;
    count(engine == Forgetting.SNAPSHOTS ? "expiries" : "expiries that drop parent ids");
    engine.expireAllBut(1 + random.nextInt(3), table);
    checkProgress(table);
  }

  private void rollBack(Table table, Outsider outsider) throws IOException {
    List<Long> history = SnapshotUtil.currentAncestorIds(table);
    if (history.size() < 2) {
      return;
    }
    long target = history.get(1 + random.nextInt(Math.min(4, history.size() - 1)));
    table.manageSnapshots().rollbackTo(target).commit();
    try {
      TableProgress.of(table, "live");
    } catch (TableConflictException progressHasExpired) {
      table.manageSnapshots().setCurrentSnapshot(history.get(0)).commit();
      return;
    }
    count("rollbacks");

    jobs.forEach(SimulatedJob::noteRollback);
    oracle.rolledBack(target, TestTables.rows(table));
    checkProgress(table);
    if (random.nextBoolean()) {
      for (int changes = random.nextInt(3); changes > 0; changes--) {
        change(table, outsider);
      }
      count("expiries after a rollback");
      expire(table);
    }
  }

  void outsiderCommitted(Table table, List<Record> deleted, List<Record> edited) {
    Snapshot snapshot = table.currentSnapshot();
    oracle.outsiderCommitted(
        snapshot.snapshotId(), snapshot.sequenceNumber(), deleted, edited, TestTables.rows(table));
    if (keepsOne != null) {
      count("commits that kept one snapshot");
    }
    if (keepsOne == Forgetting.EVERYTHING) {
      vouchIfAsked(table);
    }
    checkProgress(table);
  }

  /** These rows have no Kafka coordinates, so a rewrite can leave no trace of the last commit. */
  private void vouchIfAsked(Table table) {
    try {
      TableProgress.of(table, "live");
    } catch (TableConflictException e) {
      assertThat(e).hasMessageContaining("trust-progress-of");
      count("progress vouched for");
      table
          .updateProperties()
          .set("trust-progress-of", table.properties().get(StoredProgress.SNAPSHOT))
          .commit();
    }
  }

  void checkProgress(Table table) {
    for (SimulatedJob job : jobs) {
      Progress progress = TableProgress.of(table, job.layout.job());
      assertThat(SimulatedJob.offsetIn(progress)).isEqualTo(oracle.offset(job.layout.job()));
      assertThat(progress.counts().getOrDefault("read", 0L))
          .isEqualTo(SimulatedJob.offsetIn(progress));
    }
  }
}
