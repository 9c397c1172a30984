package io.tidewater.operators.format.internal.canal;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.changelog.EntryReader;
import io.tidewater.operators.format.internal.changelog.LogEntry;
import io.tidewater.operators.format.internal.changelog.LogEntry.ChangedRow;
import io.tidewater.operators.format.internal.changelog.LogEntry.Extent;
import io.tidewater.operators.format.internal.changelog.LogEntry.Moment;
import io.tidewater.operators.format.internal.changelog.LogNumbers;
import io.tidewater.operators.format.internal.values.ObjectFields;
import io.tidewater.operators.format.internal.values.ObjectFields.Member;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads Canal's flat messages. Each has the rows of one binlog event, and no position in the log.
 */
public final class CanalEntries implements EntryReader {
  private static final Map<String, String> OPS =
      Map.of("INSERT", "c", "UPDATE", "u", "DELETE", "d", "TRUNCATE", "t");

  private static final Map<String, String> OTHERS =
      Map.of(
          "QUERY", "message",
          "GTID", "transaction",
          "XACOMMIT", "transaction",
          "XAROLLBACK", "transaction",
          "MHEARTBEAT", "heartbeat");

  private final PayloadParser parser = new PayloadParser();
  private final MysqlColumns columns = new MysqlColumns(parser);

  @Override
  public @Nullable String otherKindOf(ObjectFields envelope) throws BadValueException {
    String type = envelope.text("type");
    if (OPS.containsKey(type)) {
      return null;
    } else if (envelope.text("isDdl").equals("true")) {
      return "schema-change";
    } else if (OTHERS.containsKey(type)) {
      return OTHERS.get(type);
    }
    throw new BadValueException(
        "it is not one of Canal's flat messages, with a type such as INSERT, UPDATE or DELETE; set canal.mq.flatMessage=true, or change source.format");
  }

  @Override
  public LogEntry read(ObjectFields envelope, KafkaRecord record) throws BadValueException {
    String op = Objects.requireNonNull(OPS.get(envelope.text("type")));
    long executedAt = LogNumbers.epochMillis(envelope, "es", TimeUnit.MILLISECONDS);
    long sentAt = LogNumbers.orZero(envelope, "ts");
    long batch = LogNumbers.orZero(envelope, "id");
    return new LogEntry(
        op,
        LogEntry.tableOf(envelope.text("database"), envelope.text("table")),
        new Moment(
            executedAt,
            0,
            sentAt == 0 ? LogNumbers.sentAt(record, executedAt) : sentAt,
            LogNumbers.tick(executedAt, batch),
            batch,
            List.of(),
            envelope.text("id")),
        op.equals("t") ? List.of() : rowsOf(envelope, op));
  }

  @Override
  public List<String> keyFieldsOf(ObjectFields envelope, KafkaRecord record)
      throws BadValueException {
    return EntryReader.namesIn(envelope, "pkNames", parser);
  }

  private List<ChangedRow> rowsOf(ObjectFields envelope, String op) throws BadValueException {
    if (!envelope.has("data")) {
      throw new BadValueException("it is missing or null").at("data");
    }
    List<Member> data = envelope.elementsOf("data", RecordLimits.ROWS, parser);
    List<Member> old =
        op.equals("u") ? envelope.elementsOf("old", RecordLimits.ROWS, parser) : List.of();
    if (!old.isEmpty() && old.size() != data.size()) {
      throw new BadValueException("it has another number of rows than data").at("old");
    }
    MysqlColumns.Types types = columns.typesIn(envelope);
    List<ChangedRow> rows = new ArrayList<>(data.size());
    for (int i = 0; i < data.size(); i++) {
      // An erasure leaves a null in the place of a row.
      if (data.get(i).isNull()) {
        continue;
      }
      boolean hasOld = !old.isEmpty() && !old.get(i).isNull();
      ObjectFields before = hasOld ? fieldsOf(old.get(i), "old") : ObjectFields.NONE;
      rows.add(
          new ChangedRow(
              i,
              columns.rowOf(fieldsOf(data.get(i), "data"), types),
              types.hasBytes() ? ObjectFields.of(columns.rowOf(before, types), parser) : before,
              // Only a minimal image has no old value of a column that changed.
              hasOld && before.members().isEmpty()
                  ? Extent.CHANGES
                  : op.equals("u") ? Extent.BINLOG : Extent.WHOLE));
    }
    return rows;
  }

  private ObjectFields fieldsOf(Member row, String list) throws BadValueException {
    try {
      return ObjectFields.of(row.payload(), parser);
    } catch (BadValueException e) {
      throw e.at(list);
    }
  }
}
