package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.internal.deadletters.ReasonSummary;
import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.SideTopicGate;
import io.tidewater.operators.source.SourceSettings;
import io.tidewater.operators.source.UnwrappedRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the fetcher needs for one route. Only its own thread decodes. */
final class RouteDecoding implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RouteDecoding.class);

  final int id;
  final Route route;
  final ReasonSummary reasons;
  final @Nullable ScoutDecoder scout;
  volatile String foremost = "";

  private RecordFormat.@Nullable Decoder decoder;
  private SideTopicGate.@Nullable Check gate;
  private String waitingFor = "";

  RouteDecoding(int id, Route route) {
    this.id = id;
    this.route = route;
    this.reasons = ReasonSummary.of(route.settings().format());
    Route.Scouting scouting = route.scouting();
    this.scout = scouting == null ? null : new ScoutDecoder(scouting, route.matches());
    this.decoder = scout;
  }

  /** Null if the route reads source topics. */
  @Nullable SideOwner sideOwner() {
    SideTopicGate sideGate = route.settings().sideGate();
    return sideGate == null ? null : sideGate.owner();
  }

  /**
   * The reading of a record; null if the gate of a side topic holds it back.
   *
   * @throws UnavailableException if it must be decoded again later
   */
  @Nullable Reading read(ConsumerRecord<byte[], byte[]> record, int epoch, PartitionMemory memory)
      throws UnavailableException {
    SourceSettings settings = route.settings();
    if (decoder == null) {
      decoder = settings.format().newDecoder();
    }
    SideTopicGate sideGate = settings.sideGate();
    if (sideGate == null) {
      KafkaRecord source = KafkaRecord.of(record, epoch, memory);
      return Reading.of(decoder.decode(source), source, SideRecord.NOT_JUDGED);
    }
    if (gate == null) {
      gate = sideGate.open();
    }
    var side = UnwrappedRecord.of(record, sideGate.owner());
    return side.unusable() == null && !gate.admits(side.record()) ? null : side.decode(decoder);
  }

  void noteWait(UnavailableException cause) {
    if (scout == null && !waitingFor.equals(cause.getMessage())) {
      waitingFor = String.valueOf(cause.getMessage());
      LOG.warn("Table {} is waiting: {}", route.name(), waitingFor);
    }
  }

  @Override
  public void close() {
    if (gate != null) {
      gate.close();
    }
  }
}
