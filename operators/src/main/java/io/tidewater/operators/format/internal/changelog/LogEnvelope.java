package io.tidewater.operators.format.internal.changelog;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.envelope.EnvelopeReader;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.envelope.RecordContent.Origin;
import io.tidewater.operators.format.internal.values.ObjectFields;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes changes out of the records of a tool other than Debezium. An instance serves one thread.
 */
public final class LogEnvelope implements EnvelopeReader {
  private static final RecordContent RESENT = new RecordContent.Other("resent");

  private final PayloadParser parser = new PayloadParser();
  private final EntryReader entries;
  private final EntryPositions positions;
  private final EntryRows rows;
  private ObjectFields last = ObjectFields.NONE;

  /**
   * Reads the log's records.
   *
   * @param key the fields that the table's key is read from; none if they are not known
   * @param isHistory whether the changes of a key are to be put in the order of their times
   */
  public LogEnvelope(EntryReader entries, ChangeLog log, List<String> key, boolean isHistory) {
    this.entries = entries;
    this.positions = new EntryPositions(log, isHistory);
    this.rows = new EntryRows(log.use() == ChangeLog.Use.MIRROR ? key : List.of(), parser);
  }

  @Override
  public RecordContent read(@Nullable Payload value, KafkaRecord record) throws BadValueException {
    if (value == null) {
      throw new BadValueException(
          "the value is null, so it does not say which row changed, or when");
    }
    last = ObjectFields.of(value, parser);
    String other = entries.otherKindOf(last);
    if (other != null) {
      return new RecordContent.Other(other);
    }
    LogEntry entry = entries.read(last, record);
    Origin origin = positions.place(entry, record);
    if (origin == null) {
      return RESENT;
    }
    return entry.op().equals("t") ? new RecordContent.Truncate(origin) : rows.of(entry, origin);
  }

  @Override
  public List<String> keyFieldsOf(KafkaRecord record) {
    try {
      return entries.keyFieldsOf(last, record);
    } catch (BadValueException e) {
      return List.of();
    }
  }
}
