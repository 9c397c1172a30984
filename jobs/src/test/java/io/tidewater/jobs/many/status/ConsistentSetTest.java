package io.tidewater.jobs.many.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.launch.JobRole;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.progress.Cut;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Commits as the job does, so that a checkpoint can reach only some of its tables. */
class ConsistentSetTest {
  private final InMemoryCatalog catalog = new InMemoryCatalog();
  private final Map<String, Table> tables = new TreeMap<>();
  private long clock;

  @BeforeEach
  void open() {
    catalog.initialize("test", Map.of());
    catalog.createNamespace(Namespace.of("n"));
    for (String name : List.of("a", "b", "c")) {
      tables.put(
          name,
          catalog.createTable(
              TableIdentifier.of("n", name),
              new Schema(Types.NestedField.optional(1, "id", Types.StringType.get()))));
    }
  }

  @AfterEach
  void close() throws IOException {
    catalog.close();
  }

  @Test
  void aQuietTableTakesPartWithItsOldSnapshot() {
    assertThat(reason()).contains("has not committed");
    checkpoint("abc", "abc", "abc");
    checkpoint("abc", "a", "a");
    checkpoint("abc", "ab", "ab");

    assertThat(search())
        .isEqualTo(
            new ConsistentSet.Found(Instant.ofEpochMilli(clock), current(), List.of(), true));
  }

  @Test
  void aKillBetweenCommitsLeavesTheCheckpointBefore() {
    checkpoint("abc", "abc", "abc");
    Map<String, Long> whole = current();

    checkpoint("abc", "ab", "a");
    assertThat(search())
        .isEqualTo(new ConsistentSet.Found(Instant.ofEpochMilli(1), whole, List.of(), false));

    checkpoint("abc", "b", "b");
    assertThat(found().snapshots()).isEqualTo(current());
  }

  @Test
  void aRollbackLeadsBackToItsCheckpointThoughBatchNumbersComeAgain() {
    checkpoint("abc", "abc", "abc");
    Map<String, Long> before = current();
    checkpoint("abc", "ab", "ab");

    table("a").manageSnapshots().rollbackTo(table("a").currentSnapshot().parentId()).commit();
    assertThat(found().snapshots()).isEqualTo(before);

    commit("a", new Cut(++clock, ""));
    assertThat(found().snapshots()).isEqualTo(before);
  }

  @Test
  void aStoppedTableHoldsTheSetBackUntilThoseSnapshotsExpire() {
    checkpoint("abc", "abc", "abc");
    checkpoint("abc", "abc", "abc");
    Map<String, Long> before = current();
    checkpoint("ab", "ab", "ab");
    assertThat(found().snapshots()).isEqualTo(before);

    expireAll();
    assertThat(reason()).contains("the older snapshots of a have expired");
    assertThat(ConsistentSet.of(tables, Set.of("c")))
        .isInstanceOfSatisfying(
            ConsistentSet.Found.class, found -> assertThat(found.leftOut()).containsExactly("c"));
  }

  @Test
  void aLaterSnapshotOfTheSameBatchStandsInForOneThatHasExpired() {
    checkpoint("abc", "abc", "abc");
    checkpoint("abc", "ab", "ab");
    store("a", batchOf("a"), Cut.in(live("a")).orElseThrow().text());
    expireAll();

    assertThat(found().snapshots()).isEqualTo(current());
  }

  @Test
  void aNewTableIsLeftOutUntilItIsLevelAndOneThatMovedInNeedsNoCommit() {
    store("a", 7, "");
    checkpoint("ab", "b", "b");
    commit("c", new Cut(++clock, ""));

    assertThat(found().snapshots()).containsOnlyKeys("a", "b");
    assertThat(found().leftOut()).containsExactly("c");

    checkpoint("abc", "c", "c");
    assertThat(found().snapshots()).isEqualTo(current());
  }

  @Test
  void aFirstCheckpointThatIsNotWholeGivesNone() {
    checkpoint("abc", "abc", "ab");

    assertThat(reason()).startsWith("No checkpoint is in all tables.");
  }

  @Test
  void aLaterBatchOvertakesAStopAndARollbackDoesNot() {
    checkpoint("a", "a", "a");
    checkpoint("a", "a", "a");
    table("a")
        .updateProperties()
        .set("tidewater.stopped.v1.live", "5;lasting;2;Fix this; then that.")
        .commit();
    var stop = new Stoppage(JobRole.LIVE, Instant.ofEpochMilli(5), false, "Fix this; then that.");
    assertThat(Stoppage.notedIn(table("a"))).containsExactly(stop);

    table("a").manageSnapshots().rollbackTo(table("a").currentSnapshot().parentId()).commit();
    assertThat(Stoppage.notedIn(table("a"))).containsExactly(stop);

    store("a", 3, "");
    assertThat(Stoppage.notedIn(table("a"))).isEmpty();
  }

  /**
   * Each letter is a table: those that run, those that are to commit, and those whose commits land.
   */
  private void checkpoint(String running, String committing, String landing) {
    Map<String, Progress.LastBatch> batches = new HashMap<>();
    for (String name : running.split("", running.length())) {
      batches.put(
          name,
          new Progress.LastBatch(
              "run", batchOf(name) + (committing.contains(name) ? 1 : 0), Map.of()));
    }
    var cut = new Cut(++clock, Cut.digestOf(batches));
    tables.keySet().stream().filter(landing::contains).forEach(name -> commit(name, cut));
  }

  private void commit(String name, Cut cut) {
    store(name, batchOf(name) + 1, cut.text());
  }

  private void store(String name, long batch, String cut) {
    AppendFiles append = table(name).newAppend();
    long sequence = ((HasTableOperations) table(name)).operations().current().nextSequenceNumber();
    Map.of(
            "version",
            1,
            "sequence",
            sequence,
            "first-sequence",
            1,
            "tombstone-snapshot",
            -1,
            "tombstone-sequence",
            0,
            "live.batch.run",
            "run",
            "live.batch.number",
            batch,
            "live.note.cut",
            cut)
        .forEach((key, value) -> append.set("tidewater.progress." + key, value.toString()));
    append.commit();
  }

  private void expireAll() {
    tables
        .values()
        .forEach(table -> table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit());
  }

  private Table table(String name) {
    return Objects.requireNonNull(tables.get(name));
  }

  private Progress live(String name) {
    return TableProgress.of(table(name), TableProgress.LIVE);
  }

  private long batchOf(String name) {
    return live(name).batch().number();
  }

  private Map<String, Long> current() {
    Map<String, Long> ids = new HashMap<>();
    tables.forEach((name, table) -> ids.put(name, table.currentSnapshot().snapshotId()));
    return ids;
  }

  private ConsistentSet search() {
    return ConsistentSet.of(tables, Set.of());
  }

  private ConsistentSet.Found found() {
    assertThat(search()).isInstanceOf(ConsistentSet.Found.class);
    return (ConsistentSet.Found) search();
  }

  private String reason() {
    assertThat(search()).isInstanceOf(ConsistentSet.None.class);
    return ((ConsistentSet.None) search()).reason();
  }
}
