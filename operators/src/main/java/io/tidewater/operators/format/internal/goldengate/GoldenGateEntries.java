package io.tidewater.operators.format.internal.goldengate;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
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
import java.time.ZoneId;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads GoldenGate's operations. An update leaves out the columns that its trail lacks, and writes
 * only a true null as null.
 */
public final class GoldenGateEntries implements EntryReader {
  private static final Map<String, String> OPS = Map.of("I", "c", "U", "u", "D", "d", "T", "t");

  private final PayloadParser parser = new PayloadParser();
  private final ZoneId zone;

  /** Takes the zone of {@code op_ts}. */
  public GoldenGateEntries(ZoneId zone) {
    this.zone = zone;
  }

  @Override
  public @Nullable String otherKindOf(ObjectFields envelope) throws BadValueException {
    if (!OPS.containsKey(envelope.text("op_type"))) {
      throw new BadValueException(
          "it is not one of GoldenGate's operations, with an op_type of I, U, D or T; put ${optype[op_type]} in the handler's metaColumnsTemplate, or change source.format");
    }
    return null;
  }

  @Override
  public LogEntry read(ObjectFields envelope, KafkaRecord record) throws BadValueException {
    String op = Objects.requireNonNull(OPS.get(envelope.text("op_type")));
    Instant committedAt = LogNumbers.instant(envelope, "op_ts", zone);
    long millis = committedAt.toEpochMilli();
    long micros = committedAt.get(ChronoField.MICRO_OF_SECOND);
    long position = positionIn(envelope);
    return new LogEntry(
        op,
        envelope.text("table"),
        new Moment(
            millis,
            position,
            LogNumbers.sentAt(record, millis),
            LogNumbers.tick(millis, micros),
            0,
            List.of(micros),
            position == 0 ? envelope.text("op_ts") : envelope.text("pos")),
        switch (op) {
          case "c" -> List.of(ChangedRow.whole(image(envelope, "after")));
          case "d" -> List.of(ChangedRow.whole(image(envelope, "before")));
          case "u" -> List.of(update(envelope));
          default -> List.of();
        });
  }

  @Override
  public List<String> keyFieldsOf(ObjectFields envelope, KafkaRecord record)
      throws BadValueException {
    return EntryReader.namesIn(envelope, "primary_keys", parser);
  }

  /** A column that only the old row has is unchanged. */
  private ChangedRow update(ObjectFields envelope) throws BadValueException {
    Payload after = image(envelope, "after");
    ObjectFields before = envelope.fieldsOf("before", parser);
    Map<String, Member> changed = envelope.fieldsOf("after", parser).members();
    boolean hasAll = changed.keySet().containsAll(before.members().keySet());
    return new ChangedRow(
        0, hasAll ? after : before.with(changed).toPayload(parser), before, Extent.CHANGES);
  }

  /** 0 if there is none. A file that is no trail, as of an initial load, has a negative one. */
  private static long positionIn(ObjectFields envelope) throws BadValueException {
    try {
      return envelope.has("pos") ? Math.max(0, Long.parseLong(envelope.text("pos"))) : 0;
    } catch (NumberFormatException e) {
      throw new BadValueException("the log position is malformed: expected digits").at("pos");
    }
  }

  private static Payload image(ObjectFields envelope, String name) throws BadValueException {
    Payload row = envelope.object(name);
    if (row == null) {
      throw new BadValueException(
              "it is missing or null, but op_type is "
                  + envelope.text("op_type")
                  + "; give the handler format=json, not json_row")
          .at(name);
    }
    return row;
  }
}
