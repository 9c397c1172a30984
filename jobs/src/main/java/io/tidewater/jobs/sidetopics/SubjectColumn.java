package io.tidewater.jobs.sidetopics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.table.columns.ScalarColumn;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.evolution.ReservedNames;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.text.TextParser;
import io.tidewater.sinks.model.MentionRule;
import java.util.ArrayList;
import java.util.Base64;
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

  /** The {@code from} of its column; empty if the pipeline does not declare that. */
  final List<String> from;

  private final boolean isBytes;
  private final List<String> lastNames;
  private final List<TextParser> parsers = new ArrayList<>();
  private final Predicate<Object> isSubject;
  private final MentionRule mentions;

  /** The test takes values as rows hold them, but in clear; or a string if one fits no row. */
  public SubjectColumn(RowShape shape, ScalarColumn column, Predicate<Object> isSubject) {
    String name = column.name();
    Column top = topOf(shape, name);
    List<String> path = pathOf(shape, name);
    this.paths = List.of(path, List.of(String.join(".", path)));
    this.lastNames = List.of(Blanks.fold(path.get(path.size() - 1)), Blanks.fold(name));
    this.isBytes =
        column.type() == ColumnType.Simple.BINARY || column.type() instanceof ColumnType.Fixed;
    this.isText =
        column.type() == ColumnType.Simple.STRING || column.type() == ColumnType.Simple.UUID;
    this.isOnlyKey = shape.deletes() != null && shape.key().equals(List.of(name));
    this.from = top == null ? List.of() : top.from();
    this.isSubject = isSubject;
    this.mentions = new MentionRule(List.of(name, column.nameToday()));
    parsers.add(TextParser.of(column.type()));
    if (top != null && name.equals(top.name()) && !isText) {
      parsers.add(TextParser.of(top.withType(column.type())));
    }
  }

  /** Where a record may have the column's value, each as a column's {@code from}. */
  public static List<List<String>> fieldsOf(RowShape shape, ScalarColumn column) {
    Column top = topOf(shape, column.name());
    List<String> inValue = pathOf(shape, column.name());
    return top == null || top.part() == RecordPart.VALUE
        ? List.of(inValue)
        : List.of(inValue, top.from());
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

  /**
   * The same for the bytes of a header or of a plain key, which a binary column takes as they are.
   */
  boolean isSubjectIn(byte @Nullable [] bytes) {
    return bytes != null
        && isSubject(
            isBytes ? Base64.getEncoder().encodeToString(bytes) : new String(bytes, UTF_8));
  }

  /** Whether the text stands for a subject, in a field of this name that no column reads. */
  boolean isMentionedBy(String field, String text) {
    return isSubject(text) && mentions.holds(field, text);
  }

  /** Whether the field at this path, wherever it is, has the column's name. */
  boolean isNamesake(List<String> path) {
    return lastNames.contains(path.get(path.size() - 1));
  }

  private static @Nullable Column topOf(RowShape shape, String name) {
    return shape.columns().stream()
        .filter(each -> name.equals(each.name()) || name.startsWith(each.name() + "."))
        .findFirst()
        .orElse(null);
  }

  private static List<String> pathOf(RowShape shape, String name) {
    Column top = topOf(shape, name);
    return top == null
        ? split(ReservedNames.fieldOf(name, ReservedNames.addedTo(shape)))
        : Stream.concat(
                top.namesake().stream(), split(name.substring(top.name().length())).stream())
            .toList();
  }

  private static List<String> split(String dotted) {
    return Stream.of(dotted.split("\\.", -1)).filter(name -> !name.isEmpty()).toList();
  }
}
