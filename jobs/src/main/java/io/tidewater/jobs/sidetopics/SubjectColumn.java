package io.tidewater.jobs.sidetopics;

import io.tidewater.jobs.table.columns.ScalarColumn;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.evolution.ReservedNames;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.text.TextParser;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A column that subjects are erased by: where records have it, and which texts are subjects. */
public final class SubjectColumn {
  /** The field, as a path and, as some producers flatten it, as one name. */
  final List<List<String>> paths;

  final boolean isText;
  final boolean isOnlyKey;

  private final List<String> lastNames;
  private final List<TextParser> parsers = new ArrayList<>();
  private final Predicate<Object> isSubject;

  /** The test takes values as rows hold them, but in clear; or a string if one fits no row. */
  public SubjectColumn(RowShape shape, ScalarColumn column, Predicate<Object> isSubject) {
    String name = column.name();
    Column top =
        shape.columns().stream()
            .filter(each -> name.equals(each.name()) || name.startsWith(each.name() + "."))
            .findFirst()
            .orElse(null);
    List<String> path =
        top == null
            ? split(ReservedNames.fieldOf(name, ReservedNames.addedTo(shape)))
            : Stream.concat(
                    top.from().stream(), split(name.substring(top.name().length())).stream())
                .toList();
    this.paths = List.of(path, List.of(String.join(".", path)));
    this.lastNames = List.of(Blanks.fold(path.get(path.size() - 1)), Blanks.fold(name));
    this.isText =
        column.type() == ColumnType.Simple.STRING || column.type() == ColumnType.Simple.UUID;
    this.isOnlyKey = shape.deletes() != null && shape.key().equals(List.of(name));
    this.isSubject = isSubject;
    parsers.add(TextParser.of(column.type()));
    if (top != null && name.equals(top.name()) && !isText) {
      parsers.add(TextParser.of(top.withType(column.type())));
    }
  }

  /** Whether a record that had this text in the column's field would be a subject's. */
  boolean isSubject(@Nullable String text) {
    if (text == null) {
      return false;
    }
    for (TextParser parser : parsers) {
      Object value;
      try {
        value = parser.parse(text);
      } catch (BadValueException e) {
        value = text;
      }
      if (isSubject.test(value)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the field at this path, wherever it is, has the column's name. */
  boolean isNamesake(List<String> path) {
    return lastNames.contains(path.get(path.size() - 1));
  }

  private static List<String> split(String dotted) {
    return Stream.of(dotted.split("\\.", -1)).filter(name -> !name.isEmpty()).toList();
  }
}
