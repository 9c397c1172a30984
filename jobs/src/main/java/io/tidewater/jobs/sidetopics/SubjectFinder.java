package io.tidewater.jobs.sidetopics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.redact.LeafField;
import io.tidewater.operators.format.internal.redact.RecordFields;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SideFormat.Stored;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * Takes erased subjects out of side-topic records. A record is judged by the column's field. Only a
 * dead letter that lacks it is searched further, so that others' records are not taken for a
 * subject's. For use by one thread.
 */
public final class SubjectFinder {
  private static final List<List<String>> ROOT = List.of(List.of());

  private final RowShape shape;
  private final SideTopicKind side;
  private final RecordFields.Reader values;
  private final RecordFields.Reader keys;
  private final Encoding.Reader bareKeys;
  private final PayloadParser parser = new PayloadParser();

  public SubjectFinder(RecordEncodings parts, SideTopicKind side) {
    this.shape = parts.shape();
    this.side = side;
    this.values = parts.newValueReader();
    this.keys = parts.newKeyReader();
    this.bareKeys = parts.keys().newReader();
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
    Optional<Stored> others = othersRows(columns, stored);
    Optional<Stored> rows = inKeyAndValue(columns, unusual, others.orElse(stored)).or(() -> others);
    Optional<Stored> kept = withoutEchoes(columns, unusual, rows.orElse(stored)).or(() -> rows);
    KafkaRecord rest = kept.orElse(stored).record().source();
    List<Header> headers = new ArrayList<>();
    for (Header header : rest.headers()) {
      boolean mentions = columns.stream().anyMatch(column -> mentions(header, column, unusual));
      // The name stays, since it may tell a change of key.
      headers.add(mentions ? new RecordHeader(header.key(), null) : header);
    }
    return headers.equals(rest.headers())
        ? kept
        : Optional.of(kept.orElse(stored).withHeaders(headers));
  }

  /** A keyed table gets all rows of an erased late event at once, so those need not be kept. */
  private Optional<Stored> othersRows(List<SubjectColumn> columns, Stored stored)
      throws UnavailableException {
    RecordFields value = shape.changeLog() == null ? null : values.of(stored.record().source());
    if (value == null
        || !isChange(value)
        || (side == SideTopicKind.REPAIR && shape.deletes() != null)) {
      return Optional.empty();
    }
    return OthersRows.of(
        stored,
        value,
        side,
        row -> columns.stream().anyMatch(column -> has(column, at(column, ROOT, row))));
  }

  private Optional<Stored> withoutEchoes(
      List<SubjectColumn> columns, List<String> unusual, Stored stored)
      throws UnavailableException {
    RecordFields value = shape.changeLog() == null ? null : values.of(stored.record().source());
    return value == null
        ? Optional.empty()
        : OthersRows.withoutEchoes(
            stored,
            value,
            text ->
                columns.stream()
                    .anyMatch(column -> ByteSearch.finds(text, column::isSubject, unusual)));
  }

  /** Whether a header that no column reads has a subject in it. */
  private boolean mentions(Header header, SubjectColumn column, List<String> unusual) {
    List<String> from = RecordPart.inHeader(header.key());
    return header.value() != null
        && !SchemaRole.isFraming(header.key())
        && shape.readColumns().stream().noneMatch(each -> each.from().equals(from))
        && ByteSearch.finds(header.value(), column::isSubject, unusual);
  }

  private Optional<Stored> inKeyAndValue(
      List<SubjectColumn> columns, List<String> unusual, Stored stored)
      throws UnavailableException {
    KafkaRecord source = stored.record().source();
    RecordFields value = values.of(source);
    RecordFields key = keys.of(source);
    List<List<String>> formerly = new ArrayList<>();
    for (SubjectColumn column : columns) {
      byte[] attached = attachedValue(column, source, key);
      if (attached != null) {
        boolean isRaw =
            RecordPart.of(column.from) == RecordPart.HEADER
                || shape.keyFormat() == RowShape.KeyFormat.STRING;
        if (isRaw ? column.isSubjectIn(attached) : column.isSubject(new String(attached, UTF_8))) {
          return Optional.of(stored.erased());
        }
      } else if (isInKey(column, source, key) || isOf(column, unusual, stored, value)) {
        return Optional.of(stored.erased());
      }
      if (value != null && isChange(value) && has(column, at(column, value.before(), value))) {
        formerly.addAll(column.paths);
      }
    }
    if (value == null) {
      return Optional.empty();
    } else if (formerly.isEmpty()) {
      return withoutMentions(columns, stored, value);
    }
    // The change has given the row to someone else, who must not lose it.
    Blanks old = new Blanks(formerly).within(value.before());
    // Among several rows, another's old key must stay.
    byte[] blanked =
        shape.changeLog() != null && shape.changeLog().hasSeveralRows()
            ? value.without(
                old, (field, text) -> columns.stream().anyMatch(column -> column.isSubject(text)))
            : value.with(old);
    Stored kept = blanked == null ? stored.erased() : stored.with(source.key(), blanked);
    RecordFields rest = values.of(kept.record().source());
    return Optional.of(rest == null ? kept : withoutMentions(columns, kept, rest).orElse(kept));
  }

  /** The text of a column that is read from a header or the key; null if the record has none. */
  private byte @Nullable [] attachedValue(
      SubjectColumn column, KafkaRecord source, @Nullable RecordFields fields)
      throws UnavailableException {
    RecordPart part = RecordPart.of(column.from);
    if (part == RecordPart.HEADER) {
      Header header = source.lastHeader(column.from.get(1));
      return header == null ? null : header.value();
    }
    byte[] key = source.key();
    if (part != RecordPart.KEY || key == null) {
      return null;
    } else if (fields != null && shape.keyFormat() != RowShape.KeyFormat.STRING) {
      return at(column, List.of(List.of()), fields).stream()
          .flatMap(leaf -> Stream.ofNullable(leaf.text()))
          .findFirst()
          .map(text -> text.getBytes(UTF_8))
          .orElse(null);
    } else if (shape.keyFormat() == RowShape.KeyFormat.STRING) {
      return key;
    }
    String text = bareText(key, source);
    return text == null ? null : text.getBytes(UTF_8);
  }

  /** The text of a key that is one value in its encoding; null if it is not. */
  private @Nullable String bareText(byte[] key, KafkaRecord source) throws UnavailableException {
    try {
      return parser.read(bareKeys.readKey(key, source), ValueCursor::text);
    } catch (BadValueException e) {
      return null;
    }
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
            .filter(
                path ->
                    path.size() > depth
                        && (depth == 0 || value.images().contains(path.subList(0, 1))))
            .map(path -> path.subList(0, depth + 1))
            .distinct()
            .filter(path -> !isRead(path.get(depth)))
            .toList();
    KafkaRecord source = stored.record().source();
    byte[] rest =
        value.without(
            new Blanks(unknown),
            (field, text) ->
                columns.stream().anyMatch(column -> column.isMentionedBy(field, text)));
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
    List<LeafField> own =
        at(column, value != null && isChange(value) ? value.after() : ROOT, value);
    if (own.isEmpty() && value != null && isChange(value)) {
      own = at(column, value.before(), value);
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

  private boolean isInKey(SubjectColumn column, KafkaRecord source, @Nullable RecordFields key)
      throws UnavailableException {
    byte[] bytes = source.key();
    if (key != null) {
      return has(column, at(column, List.of(List.of()), key));
    }
    if (bytes != null && RecordPart.of(column.from) == RecordPart.KEY) {
      return ByteSearch.finds(bytes, column::isSubject, List.of());
    }
    return bytes != null
        && column.isOnlyKey
        && (column.isSubject(new String(bytes, UTF_8).replaceFirst("^\"(.*)\"$", "$1"))
            || column.isSubject(bareText(bytes, source)));
  }

  private boolean isChange(@Nullable RecordFields value) {
    return shape.changeLog() != null && value != null && value.isEnvelope();
  }

  private static List<LeafField> at(
      SubjectColumn column, List<List<String>> parts, @Nullable RecordFields fields) {
    return fields == null ? List.of() : at(column, parts, fields.leaves());
  }

  private static List<LeafField> at(
      SubjectColumn column, List<List<String>> parts, List<LeafField> leaves) {
    Blanks field = new Blanks(column.paths).within(parts);
    return leaves.stream().filter(leaf -> field.covers(leaf.path())).toList();
  }

  private static boolean has(SubjectColumn column, List<LeafField> leaves) {
    return leaves.stream().anyMatch(leaf -> column.isSubject(leaf.text()));
  }

  static byte[] quotedIn(String reason) {
    int quote = reason.indexOf(", found ");
    return (quote < 0 ? "" : reason.substring(quote)).getBytes(UTF_8);
  }
}
