package io.tidewater.jobs.sidetopics;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.redact.DroppedFields;
import io.tidewater.operators.format.internal.redact.RecordFields;
import io.tidewater.operators.side.SideFormat.Stored;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Takes fields out of a table's side-topic records, but none that its row needs. For use by one
 * thread.
 */
final class FieldStripper {

  private final RecordEncodings parts;
  private final RowShape shape;
  private final SideTopicKind side;
  private final RecordFields.Reader values;
  private final RecordFields.Reader keys;
  private final Encoding.Reader encoding;
  private final FieldMatcher matcher;

  FieldStripper(RecordEncodings parts, SideTopicKind side) {
    this.parts = parts;
    this.shape = parts.shape();
    this.side = side;
    this.values = parts.newValueReader();
    this.keys = parts.newKeyReader();
    this.encoding = parts.values().newReader();
    this.matcher = new FieldMatcher(parts.appetite().matches());
  }

  /** Whether the record is known to be the table's own. */
  boolean isTaken(KafkaRecord record) throws UnavailableException {
    byte[] value = record.value();
    if (!parts.appetite().isTable() || value == null) {
      return parts.appetite().isTable();
    }
    try {

      var unused = encoding.readValue(value, record);
      return matcher.matches(record) && values.of(record) != null;
    } catch (BadValueException e) {
      return false;
    }
  }

  /** Those of the fields, or the parts of them, that the record's row can do without. */
  List<List<String>> unusedOf(List<List<String>> fields, KafkaRecord record)
      throws UnavailableException {
    if (fields.isEmpty()) {
      return fields;
    }
    RecordFields value = values.of(record);
    if (value == null && record.value() != null) {
      return fields;
    }
    boolean storesAll = parts.appetite().storesUnknown() && isTaken(record);
    List<List<String>> unused = new ArrayList<>();
    for (List<String> field : fields) {
      if (storesAll && RecordPart.of(field) == RecordPart.VALUE) {
        continue;
      }
      if (!isRead(field)) {
        unused.add(field);
      } else if (value != null) {
        var within = new Blanks(List.of(field));
        value.leaves().stream()
            .map(leaf -> value.isEnvelope() ? inRow(leaf.path(), value) : leaf.path())
            .filter(path -> within.covers(path) && !isRead(path))
            .distinct()
            .forEach(unused::add);
      }
    }
    return unused;
  }

  /** The record without these fields, and without a value that does not parse. */
  Stored strip(Stored record, List<List<String>> fields) throws UnavailableException {
    return new DroppedFields(
            shape.hiding(new Privacy(fields, "")), values, keys, side == SideTopicKind.DEAD_LETTERS)
        .strip(record);
  }

  private boolean isRead(List<String> field) {
    if (RecordPart.of(field) == RecordPart.KEY
        && (shape.deletes() != null || shape.changeLog() != null)) {
      return true;
    }
    return shape.readColumns().stream()
            .anyMatch(
                column ->
                    reads(column.from(), column.type(), field)
                        || (column.part() == RecordPart.KEY
                            && reads(column.namesake(), column.type(), field)))
        || parts.appetite().fields().stream()
            .anyMatch(path -> reads(path, ColumnType.Simple.STRING, field));
  }

  private List<String> inRow(List<String> path, RecordFields change) {
    return shape.changeLog() != null
            && path.size() > 1
            && change.images().contains(path.subList(0, 1))
        ? path.subList(1, path.size())
        : path;
  }

  private static boolean reads(List<String> from, ColumnType type, List<String> field) {
    int common = Math.min(from.size(), field.size());
    return String.join(".", from).equalsIgnoreCase(String.join(".", field))
        || (IntStream.range(0, common).allMatch(i -> from.get(i).equalsIgnoreCase(field.get(i)))
            && holds(type, field.subList(common, field.size())));
  }

  private static boolean holds(ColumnType type, List<String> path) {
    if (!path.isEmpty() && type instanceof ColumnType.Struct struct) {
      return struct.fields().stream()
          .anyMatch(
              field ->
                  field.name().equalsIgnoreCase(path.get(0))
                      && holds(field.type(), path.subList(1, path.size())));
    }
    return !(type instanceof ColumnType.ListOf list) || holds(list.element(), path);
  }
}
