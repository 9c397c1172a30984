package io.tidewater.operators.internal.routing.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.source.Chunk;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.operators.source.internal.PartitionSplit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RouteCursorTest {
  private final AtomicLong waitsAt = new AtomicLong(-1);

  @Test
  void itTakesFromAPollOnlyWhatLiesAfterItsOwnOffset() {
    Chunk chunk = chunkOf(cursorAt(3, null).read(poll(0, 6)));

    assertThat(chunk.records()).hasSize(3);
    assertThat(chunk.next()).isEqualTo(6);
  }

  @Test
  void itKeepsARecordThatMustWaitAndReadsNothingPastIt() {
    RouteCursor cursor = cursorAt(0, null);
    waitsAt.set(2);

    Chunk before = chunkOf(cursor.read(poll(0, 6)));
    assertThat(before.records()).hasSize(2);
    assertThat(before.next()).isEqualTo(2);
    assertThat(chunkOf(cursor.retry()).kind()).isEqualTo(Chunk.Kind.WAITING);
    assertThat(cursor.wantsRecords()).isFalse();

    waitsAt.set(-1);
    assertThat(chunkOf(cursor.retry()).records()).hasSize(1);
    assertThat(cursor.offset).isEqualTo(3);
    assertThat(cursor.wantsRecords()).isTrue();
  }

  @Test
  void itNeverPassesItsScoutAndStandsStillWithoutOne() {
    RouteCursor cursor = cursorAt(0, "scout");
    assertThat(cursor.wantsRecords()).isFalse();

    cursor.scout = cursorAt(4, null);

    assertThat(chunkOf(cursor.read(poll(0, 6))).records()).hasSize(4);
    assertThat(cursor.offset).isEqualTo(4);
    assertThat(cursor.wantsRecords()).isFalse();
  }

  @Test
  void pastAGapItForgetsTheLeaderOfItsLastRecord() {
    RouteCursor cursor = cursorAt(0, null);
    var unused = cursor.read(poll(0, 2));
    assertThat(cursor.place().leaderEpoch()).contains(7);

    assertThat(chunkOf(cursor.skipTo(50)).kind()).isEqualTo(Chunk.Kind.AFTER_GAP);

    assertThat(cursor.place().offset()).isEqualTo(50);
    assertThat(cursor.place().leaderEpoch()).isEmpty();
  }

  @Test
  void theLeadersTheNextAndTheLastEachGetAConsumer() {
    assertThat(targetsAmong(9, 9, 9)).containsExactly(9L);
    assertThat(targetsAmong(0, 9, 0, 9)).containsExactly(9L, 0L);
    assertThat(targetsAmong(3, 0, 9, 5, 9)).containsExactly(9L, 5L, 0L);

    RouteCursor waiting = cursorAt(9, null);
    waiting.isAhead = true;
    assertThat(ScanPlacement.targetsAmong(List.of(waiting))).isEmpty();
  }

  private Stream<Long> targetsAmong(long... offsets) {
    List<RouteCursor> cursors =
        LongStream.of(offsets).mapToObj(offset -> cursorAt(offset, null)).toList();
    return ScanPlacement.targetsAmong(cursors).stream().map(cursor -> cursor.offset);
  }

  private RouteCursor cursorAt(long offset, @Nullable String scout) {
    var kafka = new KafkaAccess("127.0.0.1:1", Map.of());
    var source = TopicSource.builder(kafka, List.of("t"), new Waiting(waitsAt)).build();
    var route = new Route("table", source.settings(), List.of(), null, scout, "");
    return new RouteCursor(
        new RouteDecoding(0, route), new PartitionSplit("t", "id", 0, 0, offset, 0, 0));
  }

  private static PolledRecords poll(long from, long next) {
    List<ConsumerRecord<byte[], byte[]>> records =
        LongStream.range(from, next)
            .mapToObj(
                at -> new ConsumerRecord<byte[], byte[]>("t", 0, at, null, "{}".getBytes(UTF_8)))
            .toList();
    return new PolledRecords(records, from, next, 7, next, RecordField::newReader);
  }

  private static Chunk chunkOf(Delivery delivery) {
    return ((Delivery.Records) delivery).chunk();
  }

  private record Waiting(AtomicLong at) implements RecordFormat {
    @Override
    public RowType rowType() {
      return RowType.of();
    }

    @Override
    public Decoder newDecoder() {
      return record ->
          record.offset() == at.get() ? new Decoded.Wait("down") : new Decoded.Ignored("test");
    }
  }
}
