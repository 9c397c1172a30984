package io.tidewater.cli.init;

import io.tidewater.operators.decode.ColumnType;
import java.util.List;
import java.util.Optional;

/** A field and the value with which it evidently marks a delete. */
record DeleteMark(String field, String value) {

  static Optional<DeleteMark> find(List<DraftColumn> columns) {
    for (DraftColumn column : columns) {
      ColumnType type = column.guess().type();
      if (type == null || type.isNested()) {
        continue;
      }
      List<String> marks =
          column.guess().texts().stream()
              .distinct()
              .filter(text -> marks(column.words(), text))
              .toList();
      if (marks.size() == 1) {
        return Optional.of(new DeleteMark(column.from().get(0), marks.get(0)));
      }
    }
    return Optional.empty();
  }

  void write(Yaml yaml) {
    yaml.comment(1, "Records with this value look like deletes, and remove their row.");
    yaml.line(
        1,
        "delete-when: {field: %s, equals: %s}"
            .formatted(
                field.matches("\\w+") ? Yaml.value(field) : Yaml.list(List.of(field)),
                Yaml.value(value)));
  }

  private static boolean marks(Words name, String text) {
    if (name.is("deleted", "is_deleted", "tombstone")) {
      return text.equalsIgnoreCase("true") || text.equals("1");
    }
    boolean operation = name.is("op", "operation", "op_type", "change_type");
    return (operation || name.is("action", "type", "event", "event_type", "kind"))
        && (Words.of(text).is("delete", "deleted") || (operation && text.equalsIgnoreCase("d")));
  }
}
