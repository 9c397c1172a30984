package io.tidewater.cli.init.keys;

import io.tidewater.cli.init.columns.DraftColumn;
import io.tidewater.cli.init.fields.FieldNameWords;
import io.tidewater.cli.init.fields.SampleNode;
import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.cli.init.text.YamlWriter;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A field and the value with which it evidently marks a delete.
 *
 * @param isCertain false if the field also names things that are no change of a row, as a user's
 *     actions do
 */
public record DeleteMark(String field, String value, boolean isCertain) {

  // A field with any other value, such as 2, is a count and not a flag.
  private static final Pattern FLAG = Pattern.compile("(?i)true|false|0|1|");

  public static Optional<DeleteMark> find(List<DraftColumn> columns) {
    for (DraftColumn column : columns) {
      if (!column.guess().isScalar()) {
        continue;
      }
      List<String> marks =
          column.guess().texts().stream()
              .distinct()
              .filter(text -> marks(column.words(), text))
              .toList();
      if (marks.size() == 1 && (column.words().isOperation() || column.guess().all(FLAG))) {
        boolean isCertain = !column.words().isKind() || namesOnlyChanges(column);
        return Optional.of(new DeleteMark(column.from().get(0), marks.get(0), isCertain));
      }
    }
    return Optional.empty();
  }

  /** Whether each of the column's values is a word for creating, updating or deleting. */
  static boolean namesOnlyChanges(DraftColumn column) {
    return column.guess().isScalar()
        && column.guess().texts().stream().distinct().allMatch(DeleteMark::namesAChange);
  }

  public static boolean namesAChange(String text) {
    return isCreate(text)
        || isUpdate(text)
        || FieldNameWords.of(text).endsIn("d", "delete", "deleted", "r", "read", "snapshot");
  }

  static boolean isCreate(String operation) {
    return FieldNameWords.of(operation).endsIn("c", "i", "create", "created", "insert", "inserted");
  }

  static boolean isUpdate(String operation) {
    return FieldNameWords.of(operation)
        .endsIn("u", "update", "updated", "put", "upsert", "modify", "modified", "changed");
  }

  public boolean matches(Fields record) {
    return record.at(List.of(field)) instanceof SampleNode.Scalar scalar
        && scalar.text().equals(value);
  }

  boolean isIn(DraftColumn column) {
    return column.from().equals(List.of(field));
  }

  /** The value of {@code delete-when}. */
  String setting() {
    return "{field: %s, equals: %s}"
        .formatted(
            field.matches("\\w+") ? YamlWriter.value(field) : YamlWriter.list(List.of(field)),
            YamlWriter.value(value));
  }

  private static boolean marks(FieldNameWords name, String text) {
    if (name.is("deleted", "is_deleted", "tombstone")) {
      return text.equalsIgnoreCase("true") || text.equals("1");
    }
    return name.isOperation()
        && (FieldNameWords.of(text).is("delete", "deleted")
            || (!name.isKind() && text.equalsIgnoreCase("d")));
  }
}
