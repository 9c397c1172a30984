package io.tidewater.operators.format.internal.dms;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.changelog.EntryReader;
import io.tidewater.operators.format.internal.changelog.LogEntry;
import io.tidewater.operators.format.internal.changelog.LogEntry.ChangedRow;
import io.tidewater.operators.format.internal.changelog.LogEntry.Extent;
import io.tidewater.operators.format.internal.changelog.LogEntry.Moment;
import io.tidewater.operators.format.internal.changelog.LogNumbers;
import io.tidewater.operators.format.internal.values.ObjectFields;
import io.tidewater.operators.format.internal.values.ObjectFields.Member;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of AWS DMS. By default they leave out null and empty values. A full load and
 * the changes after it may send one key to different partitions, and only the time at which DMS
 * made them gives their order.
 */
public final class DmsEntries implements EntryReader {
  private static final Map<String, String> OPS =
      Map.of("load", "r", "insert", "c", "update", "u", "delete", "d", "truncate-table", "t");

  /** Any other object is the before image, whose name is the task's choice. */
  private static final Set<String> PARTS = Set.of("data", "metadata", "control");

  private static final String OLD_COLUMN = "BI_";

  private final PayloadParser parser = new PayloadParser();
  private ObjectFields metadata = ObjectFields.NONE;

  @Override
  public @Nullable String otherKindOf(ObjectFields envelope) throws BadValueException {
    metadata = envelope.fieldsOf("metadata", parser);
    if (metadata.text("table-name").startsWith("awsdms_")) {
      return "message";
    } else if (OPS.containsKey(metadata.text("operation"))) {
      return null;
    } else if (metadata.text("record-type").equals("control")) {
      return "schema-change";
    }
    throw new BadValueException(
        "it is not a record of AWS DMS, with a metadata.operation such as load, insert, update or delete; change source.format");
  }

  @Override
  public LogEntry read(ObjectFields envelope, KafkaRecord record) throws BadValueException {
    String op = Objects.requireNonNull(OPS.get(metadata.text("operation")));
    return new LogEntry(
        op,
        LogEntry.tableOf(metadata.text("schema-name"), metadata.text("table-name")),
        moment(),
        op.equals("t") ? List.of() : List.of(rowOf(envelope, op)));
  }

  /** Only a control record names the key, and it may be in another partition or long gone. */
  @Override
  public List<String> keyFieldsOf(ObjectFields envelope, KafkaRecord record) {
    return List.of();
  }

  private Moment moment() throws BadValueException {
    try {
      Instant madeAt = LogNumbers.instant(metadata, "timestamp", ZoneOffset.UTC);
      Instant committedAt =
          metadata.has("commit-timestamp")
              ? LogNumbers.instant(metadata, "commit-timestamp", ZoneOffset.UTC)
              : madeAt;
      return new Moment(
          committedAt.toEpochMilli(),
          0,
          madeAt.toEpochMilli(),
          madeAt.get(ChronoField.MICRO_OF_SECOND),
          LogNumbers.orZero(metadata, "transaction-id"),
          List.of(
              committedAt.getLong(ChronoField.MICRO_OF_SECOND),
              LogNumbers.orZero(metadata, "transaction-id"),
              LogNumbers.orZero(metadata, "transaction-record-id")),
          metadata.text("timestamp"));
    } catch (BadValueException e) {
      throw e.at("metadata");
    }
  }

  private ChangedRow rowOf(ObjectFields envelope, String op) throws BadValueException {
    Payload data = envelope.object("data");
    if (data == null) {
      throw new BadValueException("it is missing or null").at("data");
    }
    Payload row = data.withSchema(null, SourceFields.UNKNOWN);
    if (!op.equals("u")) {
      return ChangedRow.whole(row);
    }
    ObjectFields old = oldValues(envelope);
    // Only a null in the record shows that the endpoint does not leave nulls out.
    boolean writesNulls =
        Stream.of(envelope.fieldsOf("data", parser), old)
            .flatMap(fields -> fields.members().values().stream())
            .anyMatch(Member::isNull);
    return new ChangedRow(0, row, old, writesNulls ? Extent.LOGGED : Extent.WHOLE);
  }

  private ObjectFields oldValues(ObjectFields envelope) throws BadValueException {
    for (Map.Entry<String, Member> part : envelope.members().entrySet()) {
      if (!PARTS.contains(part.getKey()) && part.getValue().token() == JsonToken.START_OBJECT) {
        return ObjectFields.of(part.getValue().payload(), parser);
      }
    }
    Map<String, Member> old = new HashMap<>();
    envelope
        .fieldsOf("data", parser)
        .members()
        .forEach(
            (name, value) -> {
              if (name.startsWith(OLD_COLUMN)) {
                old.put(name.substring(OLD_COLUMN.length()), value);
              }
            });
    return ObjectFields.NONE.with(old);
  }
}
