package io.tidewater.jobs.table.columns;

import io.tidewater.jobs.pipeline.IntervalColumns;
import io.tidewater.jobs.table.WantedTable;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.text.Excerpts;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;

/** Refuses the names from a record that no column can have. */
final class NewNames {
  private static final int MAX_CHARACTERS = 255;

  private NewNames() {}

  /** The schema of rows of this shape, which may have {@code _extra} where the declared has not. */
  static Schema schemaOf(RowShape declared, RowShape rows) throws BadValueException {
    boolean hasExtra = rows.unknownFields() == RowShape.UnknownFields.KEEP;
    return schemaOf(hasExtra ? declared.withExtra() : declared, rows.columns());
  }

  /** The schema of rows that have these columns in place of the declared ones. */
  static Schema schemaOf(RowShape declared, List<Column> columns) throws BadValueException {
    Set<String> known = declared.columns().stream().map(Column::name).collect(Collectors.toSet());
    Set<String> own =
        declared.withColumns(List.of()).rowColumns().stream()
            .map(Column::name)
            .collect(Collectors.toSet());
    for (Column column : columns) {
      if (!known.contains(column.name())) {
        if (own.contains(column.name().toLowerCase(Locale.ROOT))
            || (declared.keepsEveryChange() && IntervalColumns.isTaken(column.name()))
            || MetadataColumns.isMetadataColumn(column.name().toLowerCase(Locale.ROOT))) {
          throw refusal(column.name(), "Tidewater or Iceberg has a column of this name");
        }
        check(column.name());
      }
      checkInside(column.type());
    }
    try {
      return WantedTable.schemaOf(declared.withColumns(columns));
    } catch (ValidationException e) {
      throw new BadValueException(
          "a name with a dot is also the path of a nested field; read one of them into a column with from:");
    }
  }

  private static void checkInside(ColumnType type) throws BadValueException {
    if (type instanceof ColumnType.Struct struct) {
      for (ColumnType.Field field : struct.fields()) {
        check(field.name());
        checkInside(field.type());
      }
    } else if (type instanceof ColumnType.ListOf list) {
      checkInside(list.element());
    } else if (type instanceof ColumnType.MapOf map) {
      checkInside(map.value());
    }
  }

  private static void check(String name) throws BadValueException {
    if (name.isBlank()
        || name.length() > MAX_CHARACTERS
        || name.codePoints()
            .anyMatch(
                each ->
                    Character.isISOControl(each)
                        || Character.getType(each) == Character.SURROGATE)) {
      throw refusal(name, "a column's name has 1 to " + MAX_CHARACTERS + " printable characters");
    }
  }

  private static BadValueException refusal(String name, String cause) {
    return new BadValueException(
        Excerpts.quote(name)
            + ": "
            + cause
            + "; read the field into a column with from:, or drop it");
  }
}
