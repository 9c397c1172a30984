package io.tidewater.sinks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.internal.files.FileJson;
import io.tidewater.sinks.internal.flink.StateSerializer;
import io.tidewater.sinks.internal.index.KeyOwnership;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.internal.state.LastRows;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.internal.state.Truncation;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a release has stored must open in every later one. Never change these fixtures: add more.
 */
class StoredFormatsTest {
  private static final Map<String, TopicPosition> TOPICS =
      Map.of("shop.orders", new TopicPosition("AbC-_9", 2, Map.of(0, 120L, 1, 7L)));
  private static final List<OffsetRange> GAPS = List.of(new OffsetRange("shop.orders", 1, 2, 5));
  private static final Map<String, Map<Integer, Long>> MARKS =
      Map.of("event-time.shop.orders", Map.of(1, -5L));
  private static final Map<String, String> NOTES = Map.of("idle", "shop.orders-0");
  private static final Progress PROGRESS =
      new Progress(
          new Progress.LastBatch("run1", 42, Map.of("attempt1", 3L)),
          TOPICS,
          Instant.parse("2026-03-02T09:47:00Z"),
          Map.of("read", 124L, "ignored.heartbeat", 1L),
          GAPS,
          MARKS,
          NOTES);
  private static final String FILE =
      """
      {"spec-id":0,"content":"data","file-path":"/t/data/a.parquet","file-format":"parquet",\
      "partition":[],"file-size-in-bytes":700,"record-count":9}""";
  private static final Batch BATCH =
      new Batch(
          "table-id",
          17,
          "run1-41",
          PROGRESS,
          List.of(
              new BatchPart(
                  "attempt1",
                  3,
                  new BatchPart.Bases(new SnapshotMark(-5, 40), new SnapshotMark(6, 4)),
                  List.of(FILE),
                  List.of(FILE),
                  Map.of("/t/data/é.parquet", RoaringBitmap.bitmapOf(0, 3, 70_000)),
                  "8107",
                  2,
                  new Advance(
                      TOPICS,
                      List.of(new OffsetRange("shop.orders", 0, 100, 120)),
                      Map.of("read", 20L),
                      GAPS,
                      MARKS,
                      NOTES)),
              new BatchPart(
                  "attempt2", 1, null, List.of(), List.of(), Map.of(), "", 0, Advance.NONE)));

  private static final Map<String, String> PROGRESS_V1 =
      Map.ofEntries(
          Map.entry("tidewater.progress.version", "1"),
          Map.entry("tidewater.progress.first-sequence", "1"),
          Map.entry("tidewater.progress.sequence", "44"),
          Map.entry("tidewater.progress.tombstone-snapshot", "6"),
          Map.entry("tidewater.progress.tombstone-sequence", "4"),
          Map.entry("tidewater.progress.truncated-at", "8107"),
          Map.entry("tidewater.progress.truncated-sequence", "12"),
          Map.entry("tidewater.progress.live.batch.run", "run1"),
          Map.entry("tidewater.progress.live.batch.number", "42"),
          Map.entry("tidewater.progress.live.batch.writers", "attempt1:3"),
          Map.entry("tidewater.progress.live.watermark", "2026-03-02T09:47:00Z"),
          Map.entry("tidewater.progress.live.count.read", "124"),
          Map.entry("tidewater.progress.live.count.ignored.heartbeat", "1"),
          Map.entry("tidewater.progress.live.offsets.shop.orders", "0:120,1:7"),
          Map.entry("tidewater.progress.live.epoch.shop.orders", "2"),
          Map.entry("tidewater.progress.live.topic-id.shop.orders", "AbC-_9"),
          Map.entry("tidewater.progress.live.mark.event-time.shop.orders", "1:-5"),
          Map.entry("tidewater.progress.live.note.idle", "shop.orders-0"),
          Map.entry("tidewater.progress.live.gaps", "shop.orders:1:2-5"));

  @TempDir Path scratch;

  @Test
  void progressOfVersion1IsReadAndWritten() {
    StoredProgress stored =
        new StoredProgress(
            Map.of("live", PROGRESS),
            new SnapshotMark(6, 4),
            new Truncation("8107", 12),
            1,
            44,
            new LastRows(44, List.of()));
    assertThat(readFromSummary(PROGRESS_V1)).isEqualTo(stored);
    assertThat(stored.entries()).isEqualTo(PROGRESS_V1);
  }

  @Test
  void progressThatIsLaterOrDamagedIsRefused() {
    assertThatThrownBy(() -> readFromSummary(Map.of("tidewater.progress.version", "3")))
        .hasMessageContaining("format version 3");
    assertThatThrownBy(() -> readFromSummary(Map.of("tidewater.progress.version", "1")))
        .hasMessageContaining("damaged");
  }

  @Test
  void stateOfVersion1IsRead() throws IOException {
    Batch batch = StateSerializer.BATCH.deserialize(1, fixture("batch-v1.bin"));
    assertThat(batch).isEqualTo(BATCH);
    assertThat(FileJson.read(batch.parts().get(0).dataFiles().get(0), rig().table()).recordCount())
        .isEqualTo(9);
    assertThat(StateSerializer.PROGRESS.deserialize(1, fixture("progress-v1.bin")))
        .isEqualTo(PROGRESS);
  }

  @Test
  void stateThatIsLaterOrLongerIsRefused() throws IOException {
    byte[] bytes = StateSerializer.BATCH.serialize(BATCH);
    assertThat(StateSerializer.BATCH.deserialize(StateSerializer.BATCH.getVersion(), bytes))
        .isEqualTo(BATCH);
    assertThatThrownBy(() -> StateSerializer.BATCH.deserialize(99, bytes))
        .hasMessageContaining("version 99");
    assertThatThrownBy(
            () -> StateSerializer.BATCH.deserialize(1, Arrays.copyOf(bytes, bytes.length + 1)))
        .hasMessageContaining("left over");
  }

  /**
   * Writers skip files by the scheme in their names, so one scheme must always mean one division.
   */
  @Test
  void aSchemeKeepsItsOwners() {
    KeyOwnership ownership = new KeyOwnership(rig().layout("live"), Orders.SCHEMA, 5);
    List<Integer> owners =
        LongStream.range(0, 12)
            .mapToObj(key -> ownership.ownerOf(Orders.row(key * key * key, 0)))
            .toList();
    assertThat(ownership.scheme() + owners)
        .isEqualTo("vrv3whq2ua1c[2, 0, 2, 3, 1, 2, 0, 4, 4, 2, 1, 0]");
  }

  private StoredProgress readFromSummary(Map<String, String> summary) {
    Rig rig = rig();
    AppendFiles append = rig.table().newAppend();
    summary.forEach(append::set);
    append.commit();
    return StoredProgress.read(rig.table(), SinkTables.refresh(rig.table()));
  }

  private Rig rig() {
    return new Rig(Orders.SCHEMA, PartitionSpec.unpartitioned(), scratch);
  }

  private static byte[] fixture(String name) throws IOException {
    try (InputStream in = StoredFormatsTest.class.getResourceAsStream("/formats/" + name)) {
      return in.readAllBytes();
    }
  }
}
