package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.RowShape;
import java.util.HashSet;
import java.util.Set;

/** What a reason may say of a record. If the shape hides anything, that is only its own names. */
final class ReasonPrivacy {
  private final boolean isPrivate;
  private final Set<String> declared = new HashSet<>();

  ReasonPrivacy(RowShape shape, HiddenFields hidden) {
    this.isPrivate = !hidden.isNothing() || !shape.privacy().withheld().isEmpty();
    if (isPrivate) {
      hidden.paths().forEach(path -> path.forEach(this::declare));
      for (Column column : shape.columns()) {
        column.from().forEach(this::declare);
        declareFields(column.type());
      }
    }
  }

  /** Other names may be data: the keys of a map, or values in a damaged record. */
  boolean mayShow(String name) {
    return !isPrivate || declared.contains(FieldLookup.fold(name));
  }

  BadValueException word(BadValueException fault) {
    return isPrivate ? fault.withoutValues() : fault;
  }

  private void declare(String name) {
    declared.add(FieldLookup.fold(name));
  }

  private void declareFields(ColumnType type) {
    if (type instanceof Struct struct) {
      for (Field field : struct.fields()) {
        declare(field.name());
        declareFields(field.type());
      }
    } else if (type instanceof ListOf list) {
      declareFields(list.element());
    } else if (type instanceof MapOf map) {
      declareFields(map.value());
    }
  }
}
