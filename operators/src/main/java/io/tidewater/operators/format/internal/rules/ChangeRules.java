package io.tidewater.operators.format.internal.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.ChangeLog.Use;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.RecordContent.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** What {@link RowRules} are to a record, for a change. An instance serves one thread. */
public final class ChangeRules {
  private static final String TRUNCATED = "The source table was truncated";
  private static final int MAX_NAME_LENGTH = 1024;

  private final RowRules rules;
  private final RowLayout layout;
  private final ChangeLog log;
  private final int firstSourceColumn;
  private final boolean timedByCommit;

  /** Adds to the rules of a shape whose change log this is. */
  public ChangeRules(RowRules rules, ChangeLog log) {
    this.rules = rules;
    this.layout = rules.layout();
    this.log = log;
    this.firstSourceColumn = layout.firstKafkaColumn - SystemColumns.CHANGE_LOG.size();
    this.timedByCommit = layout.column(layout.eventTime).equals(SystemColumns.SOURCE_TIMESTAMP);
  }

  /**
   * Whether this is the stop at a truncate, which the job may have passed under another setting.
   */
  public static boolean isAtTruncate(Decoded.Stop stop) {
    return stop.reason().startsWith(TRUNCATED);
  }

  /** Whether this write gives no row: the time of a snapshot is not that of an event. */
  public boolean ignoresWrite(Origin origin) {
    return log.use().isAggregated() && timedByCommit && origin.isSnapshot();
  }

  /**
   * Completes the row of a write, which is of kind {@code DELETE} if {@code delete-when} matched.
   *
   * @param unchanged the fields that the write left out, spelt as the columns' paths spell them
   */
  public Decoded write(
      GenericRowData row, Origin origin, List<String> unchanged, KafkaRecord record)
      throws BadValueException, UnavailableException {
    addSourceColumns(row, origin);
    boolean timeless =
        (origin.isSnapshot() && (timedByCommit || log.use() == Use.MIRROR))
            || (timedByCommit && !log.use().isAggregated() && row.isNullAt(layout.eventTime));
    List<Integer> leftOut = unchanged.isEmpty() ? List.of() : positions(unchanged);
    if (row.getRowKind() == RowKind.DELETE) {
      rules.identifyMarked(row, leftOut, record);
      return finishDelete(row, timeless, record);
    }
    rules.addKafkaColumns(row, record);
    if (!Boolean.TRUE.equals(rules.computer().verdict(row, leftOut))) {
      return rules.filteredOut(row, leftOut, timeless, record);
    }
    rules.computer().fill(row, leftOut);
    List<Integer> positions = leftOut.isEmpty() ? leftOut : toBeCopied(leftOut, origin);
    rules.checkKeyAndVersion(row);
    long eventTime = timeless ? Decoded.NO_EVENT_TIME : rules.eventTime(row, record);
    rules.checkValues(row, leftOut);
    return rules.finish(row, eventTime, positions);
  }

  /** Completes a delete, or in an archive the row that records it, from the values before it. */
  public Decoded delete(GenericRowData before, Origin origin, KafkaRecord record)
      throws BadValueException, UnavailableException {
    addSourceColumns(before, origin);
    before.setRowKind(log.use() == Use.MIRROR ? RowKind.DELETE : RowKind.INSERT);
    if (log.use() != Use.MIRROR) {
      rules.addKafkaColumns(before, record);
      Boolean verdict = rules.computer().verdict(before, List.of());
      // An archive's delete may have only its key, and must not be lost for lack of the rest.
      if (verdict == null ? log.use().isAggregated() : !verdict) {
        return rules.filteredOut(before, List.of(), true, record);
      }
      rules.computer().fill(before, List.of());
    }
    rules.identify(before, record);
    if (log.use().isAggregated()) {
      return countedDelete(before, record);
    }
    // A time in the old row is not that of the delete, and PostgreSQL may put a zero there.
    return finishDelete(before, layout.eventTime < firstSourceColumn, record);
  }

  /** What the change log's settings make of a truncate. */
  public Decoded truncate(Origin origin, KafkaRecord record) throws BadValueException {
    if (log.onTruncate() == ChangeLog.OnTruncate.STOP) {
      return new Decoded.Stop(
          TRUNCATED
              + ", at offset %d of %s-%d. To continue, set source.on-truncate"
                  .formatted(record.offset(), record.topic(), record.partition())
              + " to apply or ignore.");
    }
    if (log.onTruncate() == ChangeLog.OnTruncate.IGNORE
        || log.use() != Use.MIRROR
        || rules.keepsEveryChange()) {
      return new Decoded.Ignored("truncate");
    }
    GenericRowData version = rules.emptyRow();
    addSourceColumns(version, origin);
    rules.addKafkaColumns(version, record);
    return new Decoded.Truncate(version);
  }

  /** It belongs to the window of its old row, if that has the event time. */
  private Decoded.Row countedDelete(GenericRowData before, KafkaRecord record)
      throws BadValueException {
    if (layout.eventTime < layout.userColumns
        && !(before.getField(layout.eventTime) instanceof TimestampData time
            && time.getMillisecond() != 0)) {
      throw new BadValueException(
              "the delete does not have the old row's event time; have the database log whole rows (REPLICA IDENTITY FULL), or leave event-time.column out")
          .at(layout.describe(layout.eventTime));
    }
    long eventTime = rules.eventTime(before, record);
    rules.checkValues(before, List.of());
    return rules.finish(before, eventTime, List.of());
  }

  private Decoded.Row finishDelete(GenericRowData row, boolean timeless, KafkaRecord record)
      throws BadValueException {
    long eventTime =
        timeless || row.isNullAt(layout.eventTime)
            ? Decoded.NO_EVENT_TIME
            : rules.eventTime(row, record);
    return rules.finish(row, eventTime, List.of());
  }

  private void addSourceColumns(GenericRowData row, Origin origin) throws BadValueException {
    row.setField(firstSourceColumn, text(origin.op()));
    row.setField(firstSourceColumn + 1, text(origin.position()));
    row.setField(firstSourceColumn + 3, name(origin.table(), SystemColumns.SOURCE_TABLE));
    row.setField(firstSourceColumn + 4, name(origin.log(), SystemColumns.SOURCE_NAME));
    long millis = origin.committedAt();
    if (millis == Decoded.NO_EVENT_TIME) {
      return;
    }
    if (Math.abs(millis) > Long.MAX_VALUE / 1000) {
      throw new BadValueException("it is out of range").at(SystemColumns.SOURCE_TIMESTAMP.name());
    }
    row.setField(firstSourceColumn + 2, TimestampData.fromEpochMillis(millis));
  }

  private List<Integer> positions(List<String> unchanged) {
    List<Integer> positions = new ArrayList<>();
    for (int position = 0; position < layout.userColumns; position++) {
      if (!layout.isComputed(position)
          && unchanged.contains(layout.column(position).from().get(0))) {
        positions.add(position);
      }
    }
    return positions;
  }

  /** Those that rows have, which the writer is to take from the previous version. */
  private List<Integer> toBeCopied(List<Integer> leftOut, Origin origin) throws BadValueException {
    List<Integer> positions =
        leftOut.stream().filter(position -> position < layout.storedColumns).sorted().toList();
    for (int position : positions) {
      // A change of key is completed field by field, and a computed column has none.
      boolean hasPrevious =
          origin.op().equals("u")
              || (origin.op().equals("c") && !origin.isSnapshot() && !layout.isComputed(position));
      if (log.use() != Use.MIRROR || !hasPrevious || identifies(position)) {
        throw new BadValueException(
                "the database left this value out as unchanged, and it cannot be taken from an"
                    + " earlier version; set REPLICA IDENTITY FULL on the source table")
            .at(layout.describe(position));
      }
    }
    return positions;
  }

  private boolean identifies(int position) {
    return position == layout.eventTime
        || IntStream.concat(IntStream.of(layout.key), IntStream.of(layout.orderBy))
            .anyMatch(each -> each == position);
  }

  private static @Nullable StringData name(String name, Column column) throws BadValueException {
    if (name.length() > MAX_NAME_LENGTH) {
      throw new BadValueException("it has more than " + MAX_NAME_LENGTH + " characters")
          .at(column.name());
    }
    return name.isEmpty() ? null : text(name);
  }

  private static StringData text(String text) {
    return StringData.fromBytes(text.getBytes(UTF_8));
  }
}
