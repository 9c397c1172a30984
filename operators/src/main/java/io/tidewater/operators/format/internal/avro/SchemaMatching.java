package io.tidewater.operators.format.internal.avro;

import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.Schema.Field;
import org.jspecify.annotations.Nullable;

/** Finds the parts of a reader's schema that stand for those of a writer's. */
final class SchemaMatching {
  private SchemaMatching() {}

  /** Whether the reader is a record with the writer's full name, or that as an alias. */
  static boolean isSameRecord(Schema writer, Schema reader) {
    return reader.getType() == Schema.Type.RECORD
        && (reader.getFullName().equals(writer.getFullName())
            || reader.getAliases().contains(writer.getFullName()));
  }

  /** The reader, or its branch, that is the same kind of thing as the writer. */
  static @Nullable Schema of(Schema writer, @Nullable Schema reader) {
    if (reader == null) {
      return null;
    }
    Schema namesake = null;
    for (Schema branch : branches(reader)) {
      if (branch.getType() != writer.getType()) {
        continue;
      }
      if (writer.getType() != Schema.Type.RECORD || isSameRecord(writer, branch)) {
        return branch;
      }
      if (namesake == null && branch.getName().equals(writer.getName())) {
        namesake = branch;
      }
    }
    return namesake;
  }

  /** A union's branches, or else the schema itself. */
  static List<Schema> branches(Schema schema) {
    return schema.isUnion() ? schema.getTypes() : List.of(schema);
  }

  /** The reader's field of that name, or else a new one that has it as an alias. */
  static @Nullable Field of(Field field, Schema writer, Schema reader) {
    Field same = reader.getField(field.name());
    if (same != null) {
      return same;
    }
    return reader.getFields().stream()
        .filter(each -> each.aliases().contains(field.name()))
        .filter(each -> writer.getField(each.name()) == null)
        .findFirst()
        .orElse(null);
  }

  /** Debezium's account of where a change comes from, in which nothing may be made up. */
  static boolean isChangeSource(Field field, Schema record) {
    return field.name().equals("source")
        && record.getField("op") != null
        && record.getField("after") != null;
  }
}
