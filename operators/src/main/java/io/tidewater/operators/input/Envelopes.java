package io.tidewater.operators.input;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.canal.CanalEntries;
import io.tidewater.operators.format.internal.changelog.LogEnvelope;
import io.tidewater.operators.format.internal.debezium.DebeziumEnvelope;
import io.tidewater.operators.format.internal.debezium.EarlierPositions;
import io.tidewater.operators.format.internal.dms.DmsEntries;
import io.tidewater.operators.format.internal.envelope.EnvelopeReader;
import io.tidewater.operators.format.internal.goldengate.GoldenGateEntries;
import io.tidewater.operators.format.internal.maxwell.MaxwellEntries;
import io.tidewater.operators.format.internal.mongodb.DocumentKeys;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses the reader of a shape's envelope. */
final class Envelopes {
  private Envelopes() {}

  /** For a look at single records. */
  static EnvelopeReader of(@Nullable ChangeLog log, Encoding.Reader keys) {
    return of(log, List.of(), false, EarlierPositions.NONE, keys);
  }

  static EnvelopeReader of(RowShape shape, EarlierPositions earlier, Encoding.Reader keys) {
    return of(shape.changeLog(), keyFieldsOf(shape), shape.keepsEveryChange(), earlier, keys);
  }

  /**
   * A tombstone does not say that it is MongoDB's, but a table that is keyed by {@code _id} does.
   */
  static Encoding.Reader keysOf(RowShape shape, Encoding.Reader keys) {
    ChangeLog log = shape.changeLog();
    boolean isOfDocuments =
        log != null
            && log.tool() == ChangeLog.Tool.DEBEZIUM
            && keyFieldsOf(shape).equals(List.of(DocumentKeys.ID))
            && shape.readColumns().stream().noneMatch(column -> column.part() == RecordPart.KEY);
    return isOfDocuments ? new DocumentKeys(keys) : keys;
  }

  private static EnvelopeReader of(
      @Nullable ChangeLog log,
      List<String> key,
      boolean isHistory,
      EarlierPositions earlier,
      Encoding.Reader keys) {
    if (log == null) {
      return EnvelopeReader.NONE;
    }
    return switch (log.tool()) {
      case DEBEZIUM -> new DebeziumEnvelope(log, earlier, keys);
      case CANAL -> new LogEnvelope(new CanalEntries(), log, key, isHistory);
      case MAXWELL -> new LogEnvelope(new MaxwellEntries(), log, key, isHistory);
      case OGG -> new LogEnvelope(new GoldenGateEntries(log.zone()), log, key, isHistory);
      case DMS -> new LogEnvelope(new DmsEntries(), log, key, isHistory);
    };
  }

  private static List<String> keyFieldsOf(RowShape shape) {
    return shape.columns().stream()
        .filter(column -> shape.key().contains(column.name()) && column.part() == RecordPart.VALUE)
        .map(column -> column.from().get(0))
        .distinct()
        .toList();
  }
}
