package io.tidewater.jobs.sidetopics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.redact.LeafField;
import io.tidewater.operators.format.internal.redact.RecordFields;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SideFormat.Stored;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes erased subjects out of side-topic records. A record is judged by the column's field. Only a
 * dead letter that lacks it is searched further, so that others' records are not taken for a
 * subject's. For use by one thread.
 */
public final class SubjectFinder {
  private static final List<List<String>> BEFORE = List.of(List.of(RecordFields.BEFORE));
  private static final List<String> IMAGES = List.of(RecordFields.BEFORE, RecordFields.AFTER);
  private static final List<List<String>> AFTER = List.of(List.of(RecordFields.AFTER));

  private final RowShape shape;
  private final SideTopicKind side;
  private final RecordFields.Reader values;
  private final RecordFields.Reader keys;

  public SubjectFinder(RecordEncodings parts, SideTopicKind side) {
    this.shape = parts.shape();
    this.side = side;
    this.values = parts.newValueReader();
    this.keys = parts.newKeyReader();
  }

  /**
   * What may be kept of a record that is in clear; empty if it has no subject.
   *
   * @param unusual as in {@link ByteSearch#finds}
   */
  public Optional<Stored> without(List<SubjectColumn> columns, List<String> unusual, Stored stored)
      throws UnavailableException {
    if (columns.isEmpty() || stored.omitted() == Omitted.ERASED) {
      return Optional.empty();
    }
    KafkaRecord source = stored.record().source();
    RecordFields value = values.of(source);
    RecordFields key = keys.of(source);
    List<List<String>> formerly = new ArrayList<>();
    for (SubjectColumn column : columns) {
      if (isInKey(column, source, key) || isOf(column, unusual, stored, value)) {
        return Optional.of(stored.erased());
      }
      if (isChange(value) && has(column, at(column, BEFORE, value))) {
        formerly.addAll(column.paths);
      }
    }
    if (value == null) {
      return Optional.empty();
    } else if (formerly.isEmpty()) {
      return withoutMentions(columns, stored, value);
    }
    // The change has given the row to someone else, who must not lose it.
    byte[] blanked = value.with(new Blanks(formerly).within(BEFORE));
    Stored kept = blanked == null ? stored.erased() : stored.with(source.key(), blanked);
    RecordFields rest = values.of(kept.record().source());
    return Optional.of(rest == null ? kept : withoutMentions(columns, kept, rest).orElse(kept));
  }

  /**
   * What an erasure would remove from the {@code _extra} of someone else's row is removed from the
   * record too.
   */
  private Optional<Stored> withoutMentions(
      List<SubjectColumn> columns, Stored stored, RecordFields value) {
    if (shape.unknownFields() == RowShape.UnknownFields.ADD) {
      return Optional.empty();
    }
    int depth = isChange(value) ? 1 : 0;
    List<List<String>> unknown =
        value.leaves().stream()
            .map(LeafField::path)
            .filter(path -> path.size() > depth && (depth == 0 || IMAGES.contains(path.get(0))))
            .map(path -> path.subList(0, depth + 1))
            .distinct()
            .filter(path -> !isRead(path.get(depth)))
            .toList();
    KafkaRecord source = stored.record().source();
    byte[] rest =
        value.without(
            new Blanks(unknown),
            text -> columns.stream().anyMatch(column -> column.isSubject(text)));
    return rest == null || Arrays.equals(rest, source.value())
        ? Optional.empty()
        : Optional.of(stored.with(source.key(), rest));
  }

  private boolean isRead(String field) {
    RowShape.DeleteWhen when = shape.deletes() == null ? null : shape.deletes().when();
    return Stream.concat(
            shape.readColumns().stream().map(Column::from),
            Stream.ofNullable(when).map(RowShape.DeleteWhen::field))
        .anyMatch(
            path ->
                field.equalsIgnoreCase(path.get(0))
                    || field.equalsIgnoreCase(String.join(".", path)));
  }

  private boolean isOf(
      SubjectColumn column, List<String> unusual, Stored stored, @Nullable RecordFields value) {
    KafkaRecord source = stored.record().source();
    if (value == null && (source.value() != null || stored.omitted() != Omitted.NOTHING)) {
      // Where the value was left out, the reason may still quote it.
      byte[] rest = source.value() != null ? source.value() : quotedIn(stored.record().reason());
      return Stream.of(source.key(), rest)
          .anyMatch(bytes -> bytes != null && ByteSearch.finds(bytes, column::isSubject, unusual));
    }
    List<LeafField> own = at(column, isChange(value) ? AFTER : List.of(List.of()), value);
    if (own.isEmpty() && isChange(value)) {
      own = at(column, BEFORE, value);
    }
    if (!own.isEmpty() || side == SideTopicKind.REPAIR) {
      return has(column, own);
    }
    byte[] key = source.key();
    return (key != null && column.isText && column.isSubject(new String(key, UTF_8)))
        || (value != null
            && value.leaves().stream().anyMatch(leaf -> isAstray(column, unusual, leaf)));
  }

  /** In a field of that name elsewhere, as any whole string, or in JSON that a string holds. */
  private static boolean isAstray(SubjectColumn column, List<String> unusual, LeafField leaf) {
    String text = leaf.text();
    if (text == null) {
      return false;
    } else if (leaf.isString() && text.stripLeading().matches("(?s)[{\\[].*")) {
      return ByteSearch.finds(text.getBytes(UTF_8), column::isSubject, unusual);
    }
    return (column.isNamesake(leaf.path()) || (column.isText && leaf.isString()))
        && column.isSubject(text);
  }

  private static boolean isInKey(
      SubjectColumn column, KafkaRecord source, @Nullable RecordFields key) {
    byte[] bytes = source.key();
    if (key != null) {
      return has(column, at(column, List.of(List.of()), key));
    }
    return bytes != null
        && column.isOnlyKey
        && column.isSubject(new String(bytes, UTF_8).replaceFirst("^\"(.*)\"$", "$1"));
  }

  private boolean isChange(@Nullable RecordFields value) {
    return shape.changeLog() != null && value != null && value.isEnvelope();
  }

  private static List<LeafField> at(
      SubjectColumn column, List<List<String>> parts, @Nullable RecordFields fields) {
    Blanks field = new Blanks(column.paths).within(parts);
    return fields == null
        ? List.of()
        : fields.leaves().stream().filter(leaf -> field.covers(leaf.path())).toList();
  }

  private static boolean has(SubjectColumn column, List<LeafField> leaves) {
    return leaves.stream().anyMatch(leaf -> column.isSubject(leaf.text()));
  }

  private static byte[] quotedIn(String reason) {
    int quote = reason.indexOf(", found ");
    return (quote < 0 ? "" : reason.substring(quote)).getBytes(UTF_8);
  }
}
