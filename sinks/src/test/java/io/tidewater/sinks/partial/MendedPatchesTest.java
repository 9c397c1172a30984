package io.tidewater.sinks.partial;

import static io.tidewater.sinks.partial.TextRows.SCHEMA;
import static io.tidewater.sinks.partial.TextRows.delete;
import static io.tidewater.sinks.partial.TextRows.patch;
import static io.tidewater.sinks.partial.TextRows.whole;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.Rig;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.model.VersionsColumn;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Patches in a table that is not partial, whose key's versions come in any order. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
class MendedPatchesTest {
  @TempDir Path scratch;

  @Test
  void inAnyOrderAndFromTwoJobsTheTableEndsAsTheDatabaseDid() {
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println("MendedPatchesTest: -Dseed=" + seed);
    Random random = new Random(seed);
    Map<Integer, String> database = new TreeMap<>();
    List<Change> changes = changesOf(database, random);
    Collections.shuffle(changes, random);
    Rig rig = new Rig(SCHEMA, PartitionSpec.builderFor(SCHEMA).bucket("b", 2).build(), scratch);
    List<String> rejected = new ArrayList<>();
    try (Rig.Job live = rig.start("live");
        Rig.Job repair = rig.start("repair")) {
      Map<Rig.Job, Deque<Batch>> uncommitted =
          Map.of(live, new ArrayDeque<>(), repair, new ArrayDeque<>());
      for (Change change : changes) {
        Rig.Job job = (random.nextBoolean() ? live : repair).send(change);
        switch (random.nextInt(40)) {
          case 0, 1, 2, 3 -> uncommitted.get(job).add(job.cut());
          case 4, 5, 6 -> Optional.ofNullable(uncommitted.get(job).poll()).ifPresent(job::commit);
          case 7 -> rig.compact();
          default -> {}
        }
      }
      for (Rig.Job job : List.of(live, repair)) {
        uncommitted.get(job).forEach(job::commit);
        job.commit();
        rejected.addAll(job.rejected);
      }
    }
    try (Rig.Job replay = rig.start("replay")) {
      rejected.forEach(text -> replay.send(patch(text)));
      replay.commit();
      assertThat(replay.rejected).isEmpty();
    }
    assertThat(TextRows.in(rig.table())).isNotEmpty().containsExactlyElementsOf(database.values());
  }

  @Test
  void aLateUpdateMendsTheValueThatAPatchKept() {
    Rig rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.send(whole("1@1 a=a1 b=b1"), whole("2@1 a=null b=b1 _extra={\"a\":[1],\"x\":1}"))
          .commit();
      job.send(patch("1@3 b=null"), patch("2@3 b=b3 _extra={\"y\":3}")).commit();
      assertThat(TextRows.in(rig.table()))
          .containsExactly("1@3 a=a1", "2@3 b=b3 _extra={\"y\":3,\"a\":[1]}");
    }
    try (Rig.Job job = rig.start("repair")) {
      job.send(whole("1@2 a=a2 b=b2"), whole("2@2 a=a2 b=b2 _extra={\"x\":2}")).commit();
    }
    assertThat(TextRows.in(rig.table()))
        .containsExactly("1@3 a=a2", "2@3 a=a2 b=b3 _extra={\"y\":3}");
  }

  @Test
  void onlyARowWithAKeptValueStoresOrReadsMore() {
    Rig rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.send(whole("1@5 a=a5"), patch("9@1 b=b1")).commit();
      assertThat(job.rejected).containsExactly("9@1 b=b1");
      assertThat(VersionsColumn.in(rig.table().schema())).isNull();

      job.send(whole("2@1 a=a1"), patch("2@2 b=b2"), whole("3@5 a=a5")).commit();
      job.send(whole("3@4 a=a4 b=b4"), delete("3@2")).commit();
      assertThat(rig.filesRead).isEmpty();
    }
    assertThat(TestTables.rows(rig.table()))
        .filteredOn(row -> row.getField(VersionsColumn.NAME) != null)
        .map(TextRows::describe)
        .containsExactly("2@2 a=a1 b=b2");
    assertThat(TextRows.in(rig.table())).contains("3@5 a=a5");
  }

  private static List<Change> changesOf(Map<Integer, String> database, Random random) {
    List<Change> changes = new ArrayList<>();
    for (int version = 1; version <= 200; version++) {
      int key = random.nextInt(10);
      String id = key + "@" + version;
      String[] before = database.getOrDefault(key, "").split(" ");
      int kind = database.containsKey(key) ? random.nextInt(12) : 0;
      if (kind == 0) {
        database.put(key, id + " a=a" + version + " b=b" + version);
        changes.add(whole(database.get(key)));
      } else if (kind == 1) {
        database.remove(key);
        changes.add(delete(id));
      } else {
        int column = kind == 2 ? 1 : 2;
        before[0] = id;
        before[column] = (column == 1 ? "a=a" : "b=b") + version;
        database.put(key, String.join(" ", before));
        changes.add(patch(id + " " + before[column]));
      }
    }
    return changes;
  }
}
