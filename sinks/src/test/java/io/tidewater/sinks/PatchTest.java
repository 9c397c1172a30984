package io.tidewater.sinks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.state.Batch;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PatchTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "key", Types.LongType.get()), optional(2, "version", Types.LongType.get()),
          optional(3, "a", Types.StringType.get()), optional(4, "b", Types.StringType.get()));

  @TempDir Path scratch;

  /**
   * The oracle applies each change as it comes. Keys keep their order, but runs of it are sent
   * again.
   */
  @Test
  void patchesTakeTheValuesOfThePreviousVersionWhereverThatIs() {
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println("PatchTest: -Dseed=" + seed);
    Random random = new Random(seed);
    Rig rig = new Rig(SCHEMA, PartitionSpec.builderFor(SCHEMA).bucket("b", 2).build(), scratch);
    Map<Long, String[]> oracle = new TreeMap<>();
    List<Change> sent = new ArrayList<>();
    Deque<Batch> uncommitted = new ArrayDeque<>();
    Rig.Job job = rig.start("live");
    for (long version = 1; version <= 600; version++) {
      Change change = next(random, version, oracle);
      sent.add(change);
      job.send(change);
      switch (random.nextInt(40)) {
        case 0, 1 -> job.writer.flush();
        case 2, 3 -> uncommitted.add(job.cut());
        case 4 -> commitAll(job, uncommitted);
        case 5 ->
            job.send(
                sent.subList(Math.max(0, sent.size() - 20), sent.size()).toArray(Change[]::new));
        default -> {}
      }
      if (version % 200 == 0) {
        uncommitted.add(job.cut());
        commitAll(job, uncommitted);
        assertThat(job.rejected).isEmpty();
        job.close();
        job = rig.start("live");
      }
    }
    job.close();
    assertThat(rows(rig))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(
            oracle.entrySet().stream()
                .map(row -> row.getKey() + " " + String.join(" ", row.getValue()))
                .toList());
  }

  @Test
  void aPatchWithoutAPreviousVersionIsRejectedUnlessItLosesAnyway() {
    Rig rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(1, 1, "a", "b"), row(3, 9, "new", "new"), row(5, 1, null, "kept"));
      job.send(patch(5, 2, null, "never-had-it"));
      job.send(
              new Change.Delete(row(1, 2, null, null)),
              patch(1, 3, null, "after-delete"),
              patch(2, 1, null, "unknown"),
              patch(3, 8, null, "old"),
              patch(4, 1, null, "old"),
              new Change.Upsert(row(4, 2, "x", "y")))
          .commit();

      assertThat(job.rejected).containsExactlyInAnyOrder("1@3", "2@1", "5@2");
      assertThat(rows(rig)).containsExactlyInAnyOrder("3 new new", "4 x y", "5 null kept");
    }
  }

  @Test
  void anOldRowThatIsSentAgainIsNotThePreviousVersion() {
    Rig rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(1, 2, "second", "b"));
      job.send(patch(1, 3, null, "c"), new Change.Upsert(row(1, 1, "first", "b"))).commit();

      assertThat(rows(rig)).containsExactly("1 second c");
    }
  }

  private static Change next(Random random, long version, Map<Long, String[]> oracle) {
    long key = random.nextInt(12);
    String[] before = oracle.get(key);
    String value = "v" + version;
    int kind = before == null ? 0 : random.nextInt(8);
    if (before == null || kind == 0) {
      oracle.put(key, new String[] {value, value});
      return new Change.Upsert(row(key, version, value, value));
    }
    if (kind == 1) {
      oracle.remove(key);
      return new Change.Delete(row(key, version, null, null));
    }
    before[kind % 2] = value;
    return kind % 2 == 0 ? patch(key, version, value, null) : patch(key, version, null, value);
  }

  private static void commitAll(Rig.Job job, Deque<Batch> batches) {
    while (!batches.isEmpty()) {
      job.commit(batches.remove());
    }
  }

  /** The null value is the unchanged one. */
  private static Change patch(long key, long version, @Nullable String a, @Nullable String b) {
    return new Change.Patch(
        row(key, version, a, b),
        Change.DECLARED_SCHEMA,
        List.of(a == null ? 2 : 3),
        (key + "@" + version).getBytes(UTF_8));
  }

  private static RowData row(long key, long version, @Nullable String a, @Nullable String b) {
    return GenericRowData.of(key, version, StringData.fromString(a), StringData.fromString(b));
  }

  private static List<String> rows(Rig rig) {
    return TestTables.rows(rig.table()).stream()
        .map(row -> row.get(0) + " " + row.get(2) + " " + row.get(3))
        .toList();
  }
}
