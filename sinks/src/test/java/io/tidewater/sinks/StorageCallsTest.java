package io.tidewater.sinks;

import static io.tidewater.sinks.Orders.delete;
import static io.tidewater.sinks.Orders.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Rig.Writes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableProperties;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a commit asks of the store and the catalog, from its first row to its snapshot. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
class StorageCallsTest {
  private static final int FILE_ROWS = 20;
  private static final int OLD_COMMITS = 25;
  private static final int OLD_ROWS = 100 * 2 * FILE_ROWS;

  @TempDir Path scratch;

  @ParameterizedTest
  @CsvSource({"APPENDS, 3", "UPSERTS, 2", "UPSERTS, 3"})
  void aCommitCostsAnOldTableWhatItCostsAYoungOne(Writes writes, int format) {
    Map<String, Map<String, Integer>> young = callsAfter(0, writes, format);
    Map<String, Map<String, Integer>> old = callsAfter(OLD_COMMITS, writes, format);
    young.forEach(
        (commit, calls) ->
            System.out.printf("%s, format %d, %s: %s%n", writes, format, commit, calls));

    assertThat(old).isEqualTo(young);
    assertThat(old.values())
        .allSatisfy(
            calls ->
                assertThat(calls)
                    .containsKey("write data file")
                    .doesNotContainKey("read data file"));
  }

  @ParameterizedTest
  @CsvSource({"2, 5", "3, 1"})
  void eachFileThatLosesRowsHasItsDeletesRead(int format, int deleteFilesWritten) {
    Rig rig = rig(Writes.UPSERTS, Map.of("format-version", "" + format));
    try (Rig.Job job = rig.start("live")) {
      for (int file = 0; file < 8; file++) {
        job.commit(rows((long) file * FILE_ROWS, FILE_ROWS, 1));
      }
      job.commit(oneRowOfFiles(8, 0));
      Map<String, Integer> calls = rig.calls.during(() -> job.commit(oneRowOfFiles(5, 1)));

      assertThat(calls)
          .containsEntry("write delete file", deleteFilesWritten)
          .doesNotContainKey("read data file");
      assertThat(calls.get("read delete file")).isEqualTo(5);
    }
  }

  /** Iceberg looks for the file's deletion vector in each, unless the commit also replaces one. */
  @Test
  void droppingAFileReadsEachManifestOfDeletes() {
    assertThat(manifestsReadToDropAFile(6) - manifestsReadToDropAFile(1)).isEqualTo(5);
  }

  private int manifestsReadToDropAFile(int deleteManifests) {
    Rig rig = rig(Writes.UPSERTS, Map.of("format-version", "3"));
    try (Rig.Job job = rig.start("live")) {
      for (int file = 0; file <= deleteManifests; file++) {
        job.commit(rows((long) file * FILE_ROWS, FILE_ROWS + 1, 1 + file));
      }
      job.commit(row(-1, 1));
      return rig.calls.during(() -> job.commit(row(-1, 2))).get("read manifest");
    }
  }

  @Test
  void aMergeOfManifestsComesOnceInSoManyCommits() {
    int merged = 5;
    Rig rig = rig(Writes.APPENDS, Map.of(TableProperties.MANIFEST_MIN_MERGE_COUNT, "" + merged));
    List<Integer> reads = new ArrayList<>();
    try (Rig.Job job = rig.start("live")) {
      for (int commit = 0; commit < 13; commit++) {
        reads.add(rig.calls.during(() -> job.commit(row(1, 1))).getOrDefault("read manifest", 0));
      }
    }
    assertThat(reads).containsExactly(0, 0, 0, 0, merged, 0, 0, 0, merged, 0, 0, 0, merged);
  }

  /** The calls of each kind of commit, on a table of two files and so many commits more. */
  private Map<String, Map<String, Integer>> callsAfter(int commits, Writes writes, int format) {
    Rig rig = rig(writes, Map.of("format-version", "" + format));
    Map<String, Map<String, Integer>> calls = new LinkedHashMap<>();
    try (Rig.Job job = rig.start("live")) {
      job.commit(rows(0, FILE_ROWS, 1));
      job.commit(rows(FILE_ROWS, FILE_ROWS, 1));
      int each = OLD_ROWS / OLD_COMMITS;
      for (long first = 1_000; first < 1_000 + commits * each; first += each) {
        // Each leaves the file before it with deletes, and adds a tombstone.
        if (writes == Writes.UPSERTS) {
          job.send(new Change.Delete(delete(first - 1, 2)));
        }
        job.commit(rows(first, each, 1));
      }
      if (writes == Writes.UPSERTS) {
        job.commit(row(0, 2), row(-1, 1), delete(1, 2));
      }
      job.commit(row(100, 1));
      calls.put("new rows", rig.calls.during(() -> job.commit(rows(200, 5, 1))));
      if (writes == Writes.UPSERTS) {
        calls.put(
            "a file's first update",
            rig.calls.during(() -> job.commit(row(FILE_ROWS, 2), row(-2, 1))));
        calls.put(
            "an update and a delete", rig.calls.during(() -> job.commit(row(2, 2), delete(3, 2))));
      }
    }
    return calls;
  }

  private Rig rig(Writes writes, Map<String, String> properties) {
    return new Rig(Orders.SCHEMA, PartitionSpec.unpartitioned(), scratch, writes, properties);
  }

  private static RowData[] rows(long first, int count, long version) {
    return LongStream.range(first, first + count)
        .mapToObj(key -> row(key, version))
        .toArray(RowData[]::new);
  }

  private static RowData[] oneRowOfFiles(int files, int position) {
    return LongStream.range(0, files)
        .mapToObj(file -> row(file * FILE_ROWS + position, 2))
        .toArray(RowData[]::new);
  }
}
