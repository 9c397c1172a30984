package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShape.DeleteWhen;
import io.tidewater.operators.decode.RowShape.Deletes;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.envelope.RecordContent.Origin;
import io.tidewater.operators.format.internal.rules.AbsentColumns;
import io.tidewater.operators.format.internal.rules.ChangeRules;
import io.tidewater.operators.format.internal.rules.EventRules;
import io.tidewater.operators.format.internal.rules.KeyReader;
import io.tidewater.operators.format.internal.rules.RowRules;
import io.tidewater.watermarks.FutureGuard;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Turns payloads and changes into rows of {@link RowShape#rowColumns()}, whatever their encoding
 * was. If the shape drops or tokenizes anything, no reason quotes a value. An instance serves one
 * thread.
 */
public final class RowDecoder {
  private final RowShape shape;
  private final ReasonPrivacy discretion;
  private final RowInput input;
  private final UnstoredColumns unstored;
  private final RowRules rules;
  private final KeyAndHeaderColumns keyAndHeaders;
  private final @Nullable ChangeRules changes;
  private final @Nullable EventRules events;
  private final RowReader allColumns;

  /** Reads only what a delete needs, so that a fault in the rest cannot keep a row alive. */
  private final @Nullable RowReader deleteColumns;

  /** Reads what a change log says of a row that it deletes. */
  private final RowReader beforeColumns;

  /** Has no columns, so its {@code _extra} is all of a row that is not private. */
  private final RowReader publicFields;

  /** Null unless rows are partial updates. */
  private final @Nullable AbsentColumns absent;

  private boolean sawMisfit;

  /**
   * Reads rows of the given shape.
   *
   * @param keys reads Kafka keys; null if they are plain text
   * @throws IllegalArgumentException if the shape names a column that is absent or of a wrong type,
   *     or has faulty options
   */
  public RowDecoder(RowShape shape, FutureGuard guard, Encoding.@Nullable Reader keys) {
    this(shape, guard, keys, MisfitPolicy.NONE);
  }

  /** The same, with remedies for values that their columns cannot hold. */
  public RowDecoder(
      RowShape stored, FutureGuard guard, Encoding.@Nullable Reader keys, MisfitPolicy leniency) {
    // Until a row is complete, it has the unstored columns too.
    RowShape shape = stored.withColumns(stored.columnsAndUnstored());
    Computation computation = shape.computation();
    RowShape layout = leniency.addsExtra() ? shape.withExtra() : shape;
    Deletes deletes = shape.deletes();
    DeleteWhen when = deletes == null ? null : deletes.when();
    ChangeLog log = shape.changeLog();
    int arity = layout.rowColumns().size();
    List<Column> columns = shape.columns();
    Predicate<Column> versioned =
        column -> shape.key().contains(column.name()) || shape.orderBy().contains(column.name());
    Predicate<Column> isRead = column -> !computation.computes(column.name());
    Set<String> timing =
        computation.withInputs(
            Stream.concat(shape.orderBy().stream(), Stream.of(shape.eventTime())).toList());
    Predicate<Column> timed = versioned.or(column -> timing.contains(column.name())).and(isRead);

    HiddenFields hidden = HiddenFields.of(shape);
    this.shape = shape;
    this.unstored = new UnstoredColumns(stored.columns().size(), computation.unstored().size());
    this.discretion = new ReasonPrivacy(shape, hidden);
    this.input = new RowInput(discretion);
    this.rules =
        new RowRules(
            layout,
            guard,
            key ->
                keys == null
                    ? KeyReader.ofText(key)
                    : new PayloadKeyReader(key, columns, keys, input, log != null));
    this.keyAndHeaders = new KeyAndHeaderColumns(shape, timed, keys, input);
    this.changes = log == null ? null : new ChangeRules(rules, log);
    this.events = log == null ? null : new EventRules(layout, log);
    this.allColumns =
        new RowReader(columns, isRead, arity, shape.unknownFields(), when, hidden, leniency);
    this.absent = stored.isPartial() ? new AbsentColumns(stored, this::presenceOf) : null;
    this.deleteColumns =
        when == null
            ? null
            : new RowReader(
                columns, timed, arity, UnknownFields.IGNORE, when, hidden, leniency.withoutExtra());
    this.beforeColumns =
        log != null && log.use() == ChangeLog.Use.MIRROR
            ? new RowReader(
                columns,
                shape.keepsEveryChange() ? timed : versioned,
                arity,
                UnknownFields.IGNORE,
                null,
                hidden,
                leniency.withoutExtra())
            : allColumns;
    this.publicFields =
        new RowReader(
            List.of(), column -> true, 1, UnknownFields.KEEP, null, hidden, MisfitPolicy.NONE);
  }

  /**
   * Whether the last row has a value that its column cannot hold. Unless rows have {@code _extra},
   * that row lacks the value, and must not be written.
   */
  public boolean sawMisfit() {
    return sawMisfit;
  }

  /** The fields of the last row's record that no column takes, and that are null or empty. */
  public List<String> untypedFields() {
    return allColumns.untypedFields();
  }

  /** Whether the record of the last row had the field of the user's column at this position. */
  public boolean sawFieldOf(int column) {
    return allColumns.saw(shape.columns().get(column).from().get(0));
  }

  /**
   * Decodes what a record holds. A change needs a shape that has a change log.
   *
   * @throws BadValueException if the record is a dead letter
   * @throws UnavailableException if its Kafka key is needed, and cannot be read yet
   */
  public Decoded decode(RecordContent content, KafkaRecord record)
      throws BadValueException, UnavailableException {
    sawMisfit = false;
    try {
      Decoded decoded =
          unstored.removeFrom(
              content instanceof RecordContent.Plain
                  ? decodePlain(content.row(), record)
                  : decodeChange(content, record));
      return absent != null
              && decoded instanceof Decoded.Row row
              && row.row().getRowKind() != RowKind.DELETE
          ? absent.mark(row)
          : decoded;
    } catch (BadValueException e) {
      throw discretion.word(e);
    }
  }

  private Decoded decodePlain(@Nullable Payload value, KafkaRecord record)
      throws BadValueException, UnavailableException {
    if (value == null) {
      return rules.nullValue(keyAndHeaders.fill(asDelete(rules.emptyRow()), record), record);
    }
    GenericRowData row = keyAndHeaders.fill(readRowOrDelete(value), record);
    return RowReader.isDelete(row) ? rules.delete(row, record) : rules.row(row, record);
  }

  private Decoded decodeChange(RecordContent event, KafkaRecord record)
      throws BadValueException, UnavailableException {
    if (changes == null || events == null) {
      throw new IllegalStateException("The shape has no change log");
    }
    Origin origin =
        event instanceof RecordContent.Write write
            ? write.origin()
            : event instanceof RecordContent.Delete delete ? delete.origin() : null;
    Decoded refusal = origin == null ? null : events.refusal(origin, record).orElse(null);
    Decoded decoded = refusal != null ? refusal : readChange(event, changes, record);
    if (origin == null || !(decoded instanceof Decoded.Row row)) {
      return decoded;
    }
    String sourceRow = events.needsSourceRow(origin, record) ? publicFieldsOf(event.row()) : "";
    return events.finish(row, sourceRow, origin, record);
  }

  private Decoded readChange(RecordContent event, ChangeRules changes, KafkaRecord record)
      throws BadValueException, UnavailableException {
    if (event instanceof RecordContent.Write write) {
      return changes.ignoresWrite(write.origin())
          ? new Decoded.Ignored("snapshot")
          : changes.write(
              keyAndHeaders.fill(readRowOrDelete(write.after()), record),
              write.origin(),
              unchanged(write),
              record);
    }
    if (event instanceof RecordContent.Delete delete) {
      GenericRowData before = readBefore(delete.before());
      keyAndHeaders.fill(shape.deletes() == null ? before : asDelete(before), record);
      return changes.delete(before, delete.origin(), record);
    }
    return event instanceof RecordContent.Truncate truncate
        ? changes.truncate(truncate.origin(), record)
        : new Decoded.Ignored(((RecordContent.Other) event).reason());
  }

  private BooleanSupplier presenceOf(Column column) {
    return column.part() == RecordPart.VALUE
        ? allColumns.presenceOf(column.from())
        : keyAndHeaders.presenceOf(column);
  }

  private static GenericRowData asDelete(GenericRowData row) {
    row.setRowKind(RowKind.DELETE);
    return row;
  }

  private String publicFieldsOf(@Nullable Payload image) throws BadValueException {
    return image == null ? "" : Objects.toString(input.parse(image, publicFields).getField(0), "");
  }

  private List<String> unchanged(RecordContent.Write write) throws BadValueException {
    if (write.unchanged().isEmpty()) {
      return List.of();
    }
    List<String> fields = write.unchanged().stream().map(allColumns::declaredName).toList();
    for (String field : fields) {
      boolean goesToExtra =
          shape.unknownFields() == UnknownFields.KEEP
              && Stream.concat(
                      shape.readColumns().stream().map(Column::from),
                      shape.privacy().dropped().stream())
                  .noneMatch(path -> path.get(0).equalsIgnoreCase(field));
      if (goesToExtra) {
        throw new BadValueException(
                "the database left this value out as unchanged, and _extra cannot take it from an earlier version; give it a column, or set REPLICA IDENTITY FULL on the source table")
            .at(field);
      }
    }
    return fields;
  }

  private GenericRowData readBefore(@Nullable Payload before) throws BadValueException {
    return before == null ? rules.emptyRow() : read(before, beforeColumns);
  }

  private GenericRowData read(Payload value, RowReader reader) throws BadValueException {
    GenericRowData row = input.read(value, reader);
    sawMisfit = reader == allColumns && reader.sawMisfit() && !RowReader.isDelete(row);
    return row;
  }

  private GenericRowData readRowOrDelete(Payload value) throws BadValueException {
    try {
      return read(value, allColumns);
    } catch (BadValueException fault) {
      if (deleteColumns == null) {
        throw fault;
      }
      GenericRowData row = input.read(value, deleteColumns);
      if (!RowReader.isDelete(row)) {
        throw fault;
      }
      return row;
    }
  }
}
