package io.tidewater.cli.many.faults;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.sinks.TableConflictException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.jspecify.annotations.Nullable;

/** What befalls one pipeline's tables, when its file has {@link #catalogOption}. */
final class Mishaps implements AutoCloseable {
  static final String PROPERTY = "mishaps";

  private static final Map<String, Mishaps> BY_PIPELINE = new ConcurrentHashMap<>();

  /** The tables whose store takes no data file. */
  final Set<String> withoutStore = ConcurrentHashMap.newKeySet();

  /** The tables that the catalog takes no snapshot of. */
  final Set<String> withoutCommits = ConcurrentHashMap.newKeySet();

  /** The tables that the catalog cannot even load. */
  final Set<String> unreachable = ConcurrentHashMap.newKeySet();

  /** Whether the next data file ends the task that writes it. */
  final AtomicBoolean failsTask = new AtomicBoolean();

  private final ManyTables many;
  private final Map<String, Integer> calls = new ConcurrentHashMap<>();
  private final AtomicInteger snapshots = new AtomicInteger();
  private int snapshotsLeft = -1;
  private volatile boolean isKilled;
  private @Nullable LateCommit underWay;
  private int callsBeforeLanding;

  private record LateCommit(String table, TableMetadata base, TableMetadata next) {}

  Mishaps(ManyTables many) {
    this.many = many;
    BY_PIPELINE.put(many.name(), this);
  }

  static Mishaps of(String pipeline) {
    return Objects.requireNonNull(BY_PIPELINE.get(pipeline));
  }

  /** The line for the pipeline's file. */
  String catalogOption() {
    Map<String, String> properties = new HashMap<>(Home.open(many.cli().home()).catalog());
    properties.remove("type");
    properties.put("catalog-impl", MishapCatalog.class.getName());
    properties.put(PROPERTY, many.name());
    return "catalog: " + Json.text(properties) + "\n";
  }

  /** How often the catalog has been asked about a table. */
  int callsFor(String table) {
    return calls.getOrDefault(table, 0);
  }

  int snapshots() {
    return snapshots.get();
  }

  /** To the tables, a job that can commit no more is one that has been killed. */
  synchronized void killAfter(int moreSnapshots) {
    snapshotsLeft = moreSnapshots;
  }

  boolean isKilled() {
    return isKilled;
  }

  /**
   * Ends a kill. The commit that it cut short reaches the catalog once the next job has asked about
   * that table so many times, or never if this is negative.
   */
  synchronized void revive(int callsBeforeLastCommitLands) {
    if (isKilled) {
      callsBeforeLanding = callsBeforeLastCommitLands;
    }
    isKilled = false;
    snapshotsLeft = -1;
  }

  /** The commit that a kill cut short will never land. */
  synchronized void forgetLastCommit() {
    underWay = null;
  }

  @Override
  public void close() {
    BY_PIPELINE.remove(many.name());
  }

  synchronized void call(String table) {
    calls.merge(table, 1, Integer::sum);
    if (unreachable.contains(table)) {
      throw new UncheckedIOException("The catalog cannot load " + table, new IOException());
    }
    LateCommit late = underWay;
    if (!isKilled && late != null && late.table.equals(table) && callsBeforeLanding-- == 0) {
      underWay = null;
      TableOperations real = ((HasTableOperations) many.table(table)).operations();
      if (real.current().metadataFileLocation().equals(late.base.metadataFileLocation())) {
        real.commit(real.current(), late.next);
      }
    }
  }

  synchronized void commit(
      String table, @Nullable TableMetadata base, TableMetadata next, TableOperations real) {
    call(table);
    Snapshot snapshot = next.currentSnapshot();
    boolean addsSnapshot =
        base != null && snapshot != null && base.snapshot(snapshot.snapshotId()) == null;
    if (base != null && addsSnapshot) {
      if (withoutCommits.contains(table)) {
        throw new UncheckedIOException("The catalog refuses " + table, new IOException());
      }
      if (snapshotsLeft-- == 0) {
        isKilled = true;
        underWay = new LateCommit(table, base, next);
      }
      snapshots.incrementAndGet();
    }
    if (isKilled) {
      // No committer waits out a conflict. At a table's creation, one would make dead letters.
      throw addsSnapshot
          ? new TableConflictException("The test's kill")
          : new IllegalStateException("The test's kill");
    }
    real.commit(base, next);
  }

  void createDataFile(String table) {
    if (withoutStore.contains(table)) {
      throw new UncheckedIOException("The store refuses " + table, new IOException());
    }
    if (failsTask.getAndSet(false)) {
      throw new AssertionError("The test's task failure");
    }
  }
}
