package io.tidewater.operators.format.internal.maxwell;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.changelog.EntryReader;
import io.tidewater.operators.format.internal.changelog.LogEntry;
import io.tidewater.operators.format.internal.changelog.LogEntry.ChangedRow;
import io.tidewater.operators.format.internal.changelog.LogEntry.Extent;
import io.tidewater.operators.format.internal.changelog.LogEntry.Moment;
import io.tidewater.operators.format.internal.changelog.LogNumbers;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.ObjectFields;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads Maxwell's records. Each has one row, and a time in whole seconds. */
public final class MaxwellEntries implements EntryReader {
  private static final Map<String, String> OPS =
      Map.of("insert", "c", "update", "u", "delete", "d", "bootstrap-insert", "r");

  /** Maxwell keeps its own notes in the database, and some of their changes reach the topic. */
  private static final Set<String> OWN_TABLES =
      Set.of("maxwell.bootstrap", "maxwell.heartbeats", "maxwell.positions");

  private static final String IN_KEY = "pk.";

  /** The last row of a transaction has no offset. */
  private static final long LAST_OFFSET = Integer.MAX_VALUE;

  private final PayloadParser parser = new PayloadParser();

  @Override
  public @Nullable String otherKindOf(ObjectFields envelope) throws BadValueException {
    String type = envelope.text("type");
    if (envelope.has("encrypted")) {
      throw new BadValueException("Maxwell has encrypted it; run Maxwell with encrypt=none");
    } else if (type.equals("heartbeat") || OWN_TABLES.contains(tableOf(envelope))) {
      return "heartbeat";
    } else if (OPS.containsKey(type)) {
      return null;
    }
    return switch (type) {
      case "bootstrap-start", "bootstrap-complete" -> "snapshot";
      case "table-create",
          "table-alter",
          "table-drop",
          "database-create",
          "database-alter",
          "database-drop" ->
          "schema-change";
      default ->
          throw new BadValueException(
              "it is not one of Maxwell's records, with a type such as insert, update or delete; change source.format");
    };
  }

  @Override
  public LogEntry read(ObjectFields envelope, KafkaRecord record) throws BadValueException {
    String op = Objects.requireNonNull(OPS.get(envelope.text("type")));
    long executedAt = LogNumbers.epochMillis(envelope, "ts", TimeUnit.SECONDS);
    Payload data = envelope.object("data");
    if (data == null) {
      throw new BadValueException("it is missing or null").at("data");
    }
    long offset =
        envelope.text("commit").equals("true")
            ? LAST_OFFSET
            : LogNumbers.orZero(envelope, "xoffset");
    // A long transaction has a lower id than those before it, so that is no count.
    long transaction = LogNumbers.orZero(envelope, "xid");
    return new LogEntry(
        op,
        tableOf(envelope),
        new Moment(
            executedAt,
            0,
            LogNumbers.sentAt(record, executedAt),
            LogNumbers.tick(executedAt, transaction),
            0,
            List.of(transaction, offset),
            envelope.text("xid")),
        List.of(
            op.equals("u")
                ? new ChangedRow(
                    0, data, envelope.fieldsOf("old", parser), Extent.BINLOG_OR_CHANGES)
                : ChangedRow.whole(data)));
  }

  @Override
  public List<String> keyFieldsOf(ObjectFields envelope, KafkaRecord record)
      throws BadValueException {
    byte[] key = record.key();
    if (envelope.has("primary_key_columns") || key == null) {
      return EntryReader.namesIn(envelope, "primary_key_columns", parser);
    }
    return ObjectFields.of(JsonPayload.of(key), parser).members().keySet().stream()
        .filter(name -> name.startsWith(IN_KEY))
        .map(name -> name.substring(IN_KEY.length()))
        .toList();
  }

  private static String tableOf(ObjectFields envelope) {
    return LogEntry.tableOf(envelope.text("database"), envelope.text("table"));
  }
}
