package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.envelope.RecordContent.Omission;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out which of the table's columns an update leaves as they are. For use by one thread. */
final class IncompleteUpdates {
  private static final int MAX_SCHEMAS = 256;

  /** A schema with the fields that its records may have left out, and the columns that read it. */
  private record Widened(ColumnType schema, List<Column> columns) {}

  private final ColumnBindings bindings;
  private final IdentityHashMap<ColumnType, Widened> bySchema = new IdentityHashMap<>();
  private int changesSeen;

  IncompleteUpdates(ColumnBindings bindings) {
    this.bindings = bindings;
  }

  /**
   * The write that names those columns' fields, even the ones that this reader has not met.
   *
   * @param latest has the columns of the last row
   */
  RecordContent.Write complete(RecordContent.Update update, RowShape latest)
      throws BadValueException, UnavailableException {
    Payload row = update.row();
    if (update.omission() != Omission.UNCHANGED && row.schema() instanceof Struct schema) {
      Widened widened = widened(update, schema);
      return write(
          update, row.withSchema(widened.schema, row.written()), leftOut(update, widened.columns));
    }
    List<Column> leftOut =
        leftOut(
            update,
            Stream.of(
                    bindings.declared().shape.readColumns(),
                    latest.readColumns(),
                    bindings.addedBefore())
                .flatMap(List::stream)
                .toList());
    RecordContent.Write write = write(update, row, leftOut);
    if (update.omission() != Omission.UNCHANGED || leftOut.isEmpty()) {
      return write;
    }
    // Its own schema would take the other columns for dropped ones.
    if (row.schema() != null) {
      throw new BadValueException("the update lacks this column; have the database log whole rows")
          .at(write.unchanged().get(0));
    }
    if (latest.unknownFields() == RowShape.UnknownFields.KEEP
        && latest.deletes() != null
        && !latest.isPartial()) {
      throw new BadValueException(
              "the update lacks this column, and _extra would lose the fields that it lacks; set unknown-fields to add or ignore, or have the database log whole rows")
          .at(write.unchanged().get(0));
    }
    return write;
  }

  /**
   * The row of an update whose missing columns may be gone from the source, so that it must land
   * without an earlier version too. It stays a patch if a null would be wrong or refused then.
   */
  static Decoded.Row needingNoEarlier(Decoded.Row row, RowShape shape) {
    RowShape.Deletes deletes = shape.deletes();
    boolean mayFollowHiddenRow =
        shape.computation().where() != null || (deletes != null && deletes.when() != null);
    if (row.unchanged().isEmpty()
        || (mayFollowHiddenRow && !shape.isPartial())
        || row.unchanged().stream()
            .anyMatch(
                position -> shape.required().contains(shape.columns().get(position).name()))) {
      return row;
    }
    return new Decoded.Row(
        row.row(), row.eventTime(), row.schema(), List.of(), row.hasMisfit(), row.notCarried());
  }

  private Widened widened(RecordContent.Update update, Struct schema)
      throws BadValueException, UnavailableException {
    if (changesSeen != bindings.changes() || bySchema.size() >= MAX_SCHEMAS) {
      changesSeen = bindings.changes();
      bySchema.clear();
    }
    Widened widened = bySchema.get(schema);
    if (widened == null) {
      RowShape shape = bindings.of(schema).shape;
      Set<String> named =
          schema.fields().stream()
              .map(field -> field.name().toLowerCase(Locale.ROOT))
              .collect(Collectors.toSet());
      RecordContent.Update typical =
          new RecordContent.Update(update.origin(), update.row(), named, update.omission());
      List<Column> unread = leftOut(typical, bindings.unreadBy(shape));
      List<Field> fields = new ArrayList<>(schema.fields());
      unread.forEach(column -> fields.add(new Field(column.from().get(0), column.type())));
      widened =
          new Widened(
              unread.isEmpty() ? schema : new Struct(fields),
              Stream.concat(shape.readColumns().stream(), unread.stream()).toList());
      bySchema.put(schema, widened);
    }
    return widened;
  }

  /** A record without its key or its version has its own fault. */
  private List<Column> leftOut(RecordContent.Update update, List<Column> columns) {
    RowShape shape = bindings.declared().shape;
    List<Column> leftOut = update.leftOutOf(columns);
    if (update.omission() == Omission.UNCHANGED || leftOut.isEmpty()) {
      return leftOut;
    }
    Set<String> others = new HashSet<>(shape.key());
    others.addAll(shape.orderBy());
    others.add(shape.eventTime());
    // The table knows a field with a reserved name only by its column's.
    var reserved = ReservedNames.addedTo(shape);
    update.carried().stream()
        .map(field -> ReservedNames.columnOf(field, reserved))
        .filter(name -> !update.carried().contains(name))
        .forEach(others::add);
    return leftOut.stream().filter(column -> !others.contains(column.name())).toList();
  }

  private static RecordContent.Write write(
      RecordContent.Update update, Payload row, List<Column> leftOut) {
    return new RecordContent.Write(
        update.origin(),
        row,
        leftOut.stream().map(column -> column.from().get(0)).distinct().toList());
  }
}
