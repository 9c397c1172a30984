package io.tidewater.operators.decode;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What rows look like and what a record needs to become one, whatever its encoding.
 *
 * @param eventTime the column with the event time; may be {@code _kafka_timestamp}
 * @param key the key columns; empty if rows are only appended
 * @param orderBy the columns that order a key's versions; may name Kafka columns
 * @param required further columns that a row, but not a delete, must have a value for
 * @param changeLog null unless the records are a database's changes
 * @param isPartial whether a field that a record lacks leaves its column alone
 */
public record RowShape(
    List<Column> columns,
    UnknownFields unknownFields,
    String eventTime,
    List<String> key,
    List<String> orderBy,
    Set<String> required,
    @Nullable Deletes deletes,
    Privacy privacy,
    @Nullable ChangeLog changeLog,
    Computation computation,
    boolean isPartial)
    implements Serializable {
  /** A shape without a filter or computed columns. */
  public RowShape(
      List<Column> columns,
      UnknownFields unknownFields,
      String eventTime,
      List<String> key,
      List<String> orderBy,
      Set<String> required,
      @Nullable Deletes deletes,
      Privacy privacy,
      @Nullable ChangeLog changeLog) {
    this(
        columns,
        unknownFields,
        eventTime,
        key,
        orderBy,
        required,
        deletes,
        privacy,
        changeLog,
        Computation.NONE,
        false);
  }

  /** A shape for records that are no change log, and hold nothing private. */
  public RowShape(
      List<Column> columns,
      UnknownFields unknownFields,
      String eventTime,
      List<String> key,
      List<String> orderBy,
      Set<String> required,
      @Nullable Deletes deletes) {
    this(columns, unknownFields, eventTime, key, orderBy, required, deletes, Privacy.NONE, null);
  }

  /** Returns a builder, which names each setting and has defaults for all but the columns. */
  public static RowShapeBuilder builder() {
    return new RowShapeBuilder();
  }

  /** What becomes of a field that no column takes. */
  public enum UnknownFields {
    KEEP,
    IGNORE,
    REJECT,
    /** It becomes a column, where the format has a table to evolve; else it is rejected. */
    ADD
  }

  /** How a Kafka key is written. */
  public enum KeyFormat {
    STRING,
    JSON,
    JSON_SCHEMA,
    AVRO,
    PROTOBUF
  }

  /**
   * Which records delete their key. One with a null value does if {@code orderBy} needs nothing
   * from the value.
   *
   * @param keyFormat how to read the Kafka key of a delete whose value lacks the key columns
   * @param areRows whether a delete is a row like any other change, as a history needs it. Every
   *     row then has {@link SystemColumns#CHANGE} and {@link SystemColumns#CHANGED_AT}
   */
  public record Deletes(KeyFormat keyFormat, @Nullable DeleteWhen when, boolean areRows)
      implements Serializable {
    /** Deletes that remove their key's row. */
    public Deletes(KeyFormat keyFormat, @Nullable DeleteWhen when) {
      this(keyFormat, when, false);
    }
  }

  /** A record is a delete when the text of the scalar at {@code field} is {@code value}. */
  public record DeleteWhen(List<String> field, String value) implements Serializable {}

  /**
   * The columns of a row, in order: the user's, {@code _extra} if kept, a history's, a change
   * log's, then Kafka's.
   */
  public List<Column> rowColumns() {
    List<Column> all = new ArrayList<>(columns);
    if (unknownFields == UnknownFields.KEEP) {
      all.add(SystemColumns.EXTRA);
    }
    if (keepsEveryChange()) {
      all.addAll(SystemColumns.HISTORY);
    }
    if (changeLog != null) {
      if (changeLog.use().isAggregated()) {
        all.add(SystemColumns.SOURCE_CHANGE);
      }
      all.addAll(SystemColumns.CHANGE_LOG);
    }
    all.addAll(SystemColumns.KAFKA);
    return List.copyOf(all);
  }

  /** Whether a key has a row for each of its changes. */
  public boolean keepsEveryChange() {
    return deletes != null && deletes.areRows();
  }

  /** How Kafka keys are written, as far as deletes or columns read them. */
  public KeyFormat keyFormat() {
    return deletes != null
        ? deletes.keyFormat()
        : columnsAndUnstored().stream()
            .filter(column -> column.part() == RecordPart.KEY)
            .map(column -> RecordPart.keyFormatOf(column.from()))
            .findFirst()
            .orElse(KeyFormat.STRING);
  }

  /** Whether a record has all of {@link #orderBy} even if its value is null. */
  public boolean isOrderedWithoutValue() {
    return Stream.concat(
            SystemColumns.KAFKA.stream(),
            columns.stream().filter(column -> column.part() != RecordPart.VALUE))
        .map(Column::name)
        .toList()
        .containsAll(orderBy);
  }

  /** Whether a delete removes a row. */
  public boolean removesRows() {
    return deletes != null && !deletes.areRows();
  }

  /** The columns that identify a row: the key, and if every change is kept, its time. */
  public List<String> rowKey() {
    return keepsEveryChange()
        ? Stream.concat(key.stream(), Stream.of(SystemColumns.CHANGED_AT.name())).toList()
        : key;
  }

  /** The same shape, with these columns required. */
  public RowShape requiring(Set<String> names) {
    return new RowShape(
        columns,
        unknownFields,
        eventTime,
        key,
        orderBy,
        Set.copyOf(names),
        deletes,
        privacy,
        changeLog,
        computation,
        isPartial);
  }

  /** The same shape, but its rows have {@code _extra}. */
  public RowShape withExtra() {
    return with(UnknownFields.KEEP);
  }

  /** The same, but it passes over the fields that no column reads. */
  public RowShape ignoringUnknownFields() {
    return with(UnknownFields.IGNORE);
  }

  /** The same shape, with this policy for the fields that no column takes. */
  public RowShape with(UnknownFields policy) {
    return new RowShape(
        columns,
        policy,
        eventTime,
        key,
        orderBy,
        required,
        deletes,
        privacy,
        changeLog,
        computation,
        isPartial);
  }

  /** The same shape, with these as the user's columns. */
  public RowShape withColumns(List<Column> newColumns) {
    return new RowShape(
        List.copyOf(newColumns),
        unknownFields,
        eventTime,
        key,
        orderBy,
        required,
        deletes,
        privacy,
        changeLog,
        computation,
        isPartial);
  }

  /** The same shape, with this filter and these computed columns. */
  public RowShape computing(Computation other) {
    return new RowShape(
        columns,
        unknownFields,
        eventTime,
        key,
        orderBy,
        required,
        deletes,
        privacy,
        changeLog,
        other,
        isPartial);
  }

  /** The same shape, for this change log. */
  public RowShape withChangeLog(ChangeLog other) {
    return new RowShape(
        columns,
        unknownFields,
        eventTime,
        key,
        orderBy,
        required,
        deletes,
        privacy,
        other,
        computation,
        isPartial);
  }

  /**
   * The columns that tell apart the rows of a table without a key, where each record lands once.
   */
  public List<String> rowOfRecord() {
    return changeLog != null && changeLog.hasSeveralRows()
        ? Stream.concat(
                SystemColumns.TIE_BREAKERS.stream(),
                Stream.of(SystemColumns.SOURCE_POSITION.name()))
            .toList()
        : SystemColumns.TIE_BREAKERS;
  }

  /** The same shape, with these private fields. */
  public RowShape hiding(Privacy other) {
    return new RowShape(
        columns,
        unknownFields,
        eventTime,
        key,
        orderBy,
        required,
        deletes,
        other,
        changeLog,
        computation,
        isPartial);
  }

  /** The same shape, for partial updates. */
  public RowShape partial() {
    return new RowShape(
        columns,
        unknownFields,
        eventTime,
        key,
        orderBy,
        required,
        deletes,
        privacy,
        changeLog,
        computation,
        true);
  }

  /** The user's columns, and then those that only expressions read. */
  public List<Column> columnsAndUnstored() {
    return Stream.concat(columns.stream(), computation.unstored().stream()).toList();
  }

  /** The columns that are read from records, whether rows have them or not. */
  public List<Column> readColumns() {
    return columnsAndUnstored().stream()
        .filter(column -> !computation.computes(column.name()))
        .toList();
  }

  /** The same shape, with a change to each column that is read from records. */
  public RowShape reading(UnaryOperator<Column> change) {
    UnaryOperator<Column> unlessComputed =
        column -> computation.computes(column.name()) ? column : change.apply(column);
    return withColumns(columns.stream().map(unlessComputed).toList())
        .computing(
            new Computation(
                computation.where(),
                computation.formulas(),
                computation.unstored().stream().map(unlessComputed).toList()));
  }
}
