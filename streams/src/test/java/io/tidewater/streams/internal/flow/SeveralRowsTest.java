package io.tidewater.streams.internal.flow;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.late.LateRule;
import io.tidewater.operators.late.LateSplit;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import io.tidewater.streams.progress.Counts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

/** A record with several rows is judged, counted and written as one. */
class SeveralRowsTest {
  private static final KafkaRecord RECORD = new KafkaRecord("t", 0, 0, 0, 0, null, new byte[1]);
  private static final LateSplit SPLIT = new LateSplit(LateRule.BEHIND_WATERMARK);

  private final List<Change> changes = new ArrayList<>();

  @Test
  void allRowsAreWrittenAndCountAsOneRecord() throws Exception {
    Map<String, Long> counts = record(99, delete(1), row(2, 100), row(3, 200));

    assertThat(changes)
        .map(change -> change.getClass().getSimpleName())
        .containsExactly("Delete", "Upsert", "Upsert", "Read");
    assertThat(counts).containsEntry(Counts.READ, 1L).containsEntry(Counts.ACCEPTED, 1L);
  }

  @Test
  void oneLateRowHoldsTheWholeRecord() throws Exception {
    Map<String, Long> counts = record(150, delete(1), row(3, 200), row(2, 100));

    assertThat(changes).singleElement().isInstanceOf(Change.Read.class);
    assertThat(counts)
        .containsEntry(Counts.READ, 1L)
        .containsEntry(Counts.HELD, 1L)
        .containsEntry(Counts.LATE, 1L)
        .containsEntry(Counts.ACCEPTED, 0L);
  }

  @Test
  void oneBadRowMakesTheRecordADeadLetter() {
    Decoded rows = new Decoded.Rows(List.of(row(1, 1), row(2, 2), row(3, 3)));
    Decoded dead = new Decoded.Dead("bad");

    assertThat(rows.mapRows(row -> row.eventTime() == 2 ? dead : row)).isEqualTo(dead);
  }

  @Test
  void ignoredRowsLeaveTheOthers() {
    Decoded rows = new Decoded.Rows(List.of(row(1, 1), row(2, 2)));
    Decoded ignored = new Decoded.Ignored("filtered");

    assertThat(rows.mapRows(row -> row.eventTime() == 2 ? ignored : row)).isEqualTo(row(1, 1));
    assertThat(rows.mapRows(row -> ignored)).isEqualTo(ignored);
  }

  private Map<String, Long> record(long complete, Decoded.Row... rows) throws Exception {
    ProgressRecorder recorder = ProgressRecorder.live(ProgressRecorder.Late.HELD);
    Reading reading = Reading.of(new Decoded.Rows(List.of(rows)), RECORD, SideRecord.NOT_JUDGED);
    recorder.pass(SPLIT.mark(reading, complete), changes::add);
    recorder.pass(new Reading.Report(Map.of(), "t", 0, 0, 0, 1), changes::add);
    return ((Change.Read) changes.get(changes.size() - 1)).advance().counts();
  }

  private static Decoded.Row row(int id, long time) {
    return new Decoded.Row(GenericRowData.of(id), time);
  }

  private static Decoded.Row delete(int id) {
    return new Decoded.Row(GenericRowData.ofKind(RowKind.DELETE, id), Decoded.NO_EVENT_TIME);
  }
}
