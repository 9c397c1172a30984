package io.tidewater.jobs.sidetopics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.bans.ErasedField;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.redact.LeafField;
import io.tidewater.operators.format.internal.redact.RecordFields;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SideFormat.Stored;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Takes subjects that were erased from a whole pipeline out of records that no erased table owns. A
 * record that its table takes loses only the field, and keeps its row. Any other becomes a stub.
 * For use by one thread.
 */
public final class SharedSubjectFinder {
  private static final List<List<String>> ROOT = List.of(List.of());

  private final RecordFields.Reader values;
  private final RecordFields.Reader keys;
  private final FieldStripper stripper;
  private final SideTopicKind side;

  public SharedSubjectFinder(RecordEncodings parts, SideTopicKind side) {
    this.values = parts.newValueReader();
    this.keys = parts.newKeyReader();
    this.stripper = new FieldStripper(parts, side);
    this.side = side;
  }

  /** As {@link SubjectFinder#without}. */
  public Optional<Stored> without(List<ErasedField> fields, List<String> unusual, Stored stored)
      throws UnavailableException {
    if (fields.isEmpty() || stored.omitted() == Omitted.ERASED) {
      return Optional.empty();
    }
    KafkaRecord source = stored.record().source();
    RecordFields value = values.of(source);
    if (value == null && (source.value() != null || stored.omitted() != Omitted.NOTHING)) {
      boolean holds =
          Stream.concat(
                  Stream.of(
                      source.key(),
                      source.value(),
                      SubjectFinder.quotedIn(stored.record().reason())),
                  source.headers().stream()
                      .filter(header -> !SchemaRole.isFraming(header.key()))
                      .map(Header::value))
              .anyMatch(
                  bytes ->
                      bytes != null
                          && fields.stream()
                              .anyMatch(
                                  field -> ByteSearch.finds(bytes, field.isSubject(), unusual)));
      return holds ? Optional.of(stored.erased()) : Optional.empty();
    }
    boolean isTaken = stripper.isTaken(source);
    Optional<Stored> others =
        isTaken || value == null || !value.isEnvelope()
            ? Optional.empty()
            : OthersRows.of(
                stored,
                value,
                side,
                row -> fields.stream().anyMatch(field -> has(field, at(field, ROOT, row))));
    if (others.isPresent()) {
      return without(fields, unusual, others.get()).or(() -> others);
    }
    List<List<String>> old = value == null ? List.of() : value.before();
    List<List<String>> now =
        value == null ? List.of() : Stream.concat(ROOT.stream(), value.after().stream()).toList();
    List<List<String>> found = new ArrayList<>();
    for (ErasedField field : fields) {
      List<LeafField> before = at(field, old, value);
      List<LeafField> row = at(field, now, value);
      boolean isOwn =
          isAttached(field, source)
              || has(field, row.isEmpty() ? before : row)
              || (!isTaken && row.isEmpty() && before.isEmpty() && isAstray(field, unusual, value));
      if (isOwn && !isTaken) {
        return Optional.of(stored.erased());
      } else if (isOwn || has(field, before)) {
        found.addAll(spellings(field));
      }
    }
    if (!isTaken && value != null && !found.isEmpty()) {
      // The change has given the row to someone else, who must not lose it.
      byte[] blanked = value.with(new Blanks(found).within(old));
      return Optional.of(blanked == null ? stored.erased() : stored.with(source.key(), blanked));
    }
    List<List<String>> unused = stripper.unusedOf(found, source);
    if (unused.isEmpty()) {
      return Optional.empty();
    }
    Stored stripped = stripper.strip(stored, unused);
    return isSame(stripped.record().source(), source) ? Optional.empty() : Optional.of(stripped);
  }

  private boolean isAttached(ErasedField field, KafkaRecord source) throws UnavailableException {
    List<String> path = RecordPart.within(field.path());
    byte[] text;
    if (RecordPart.of(field.path()) == RecordPart.HEADER) {
      Header header = source.lastHeader(path.get(0));
      text = header == null ? null : header.value();
    } else if (path.isEmpty()) {
      text = source.key();
    } else {
      return has(
          field, at(new ErasedField(path, field.isSubject()), List.of(List.of()), keys.of(source)));
    }
    return text != null
        && field.isSubject().test(new String(text, UTF_8).replaceFirst("^\"(.*)\"$", "$1"));
  }

  /** In a field of that name elsewhere, or in JSON that a string holds. */
  private static boolean isAstray(
      ErasedField field, List<String> unusual, @Nullable RecordFields value) {
    String name = Blanks.fold(field.path().get(field.path().size() - 1));
    for (LeafField leaf : value == null ? List.<LeafField>of() : value.leaves()) {
      String text = leaf.text();
      if (text != null
          && (text.stripLeading().matches("(?s)[{\\[].*")
              ? ByteSearch.finds(text.getBytes(UTF_8), field.isSubject(), unusual)
              : leaf.path().get(leaf.path().size() - 1).equals(name)
                  && field.isSubject().test(text))) {
        return true;
      }
    }
    return false;
  }

  private static List<LeafField> at(
      ErasedField field, List<List<String>> parts, @Nullable RecordFields fields) {
    return fields == null ? List.of() : at(field, parts, fields.leaves());
  }

  private static List<LeafField> at(
      ErasedField field, List<List<String>> parts, List<LeafField> leaves) {
    Blanks place = new Blanks(spellings(field)).within(parts);
    return leaves.stream().filter(leaf -> place.covers(leaf.path())).toList();
  }

  /** Some producers flatten a path into one name. */
  private static List<List<String>> spellings(ErasedField field) {
    return RecordPart.of(field.path()) == RecordPart.VALUE
        ? List.of(field.path(), List.of(String.join(".", field.path())))
        : List.of(field.path());
  }

  private static boolean has(ErasedField field, List<LeafField> leaves) {
    return leaves.stream()
        .flatMap(leaf -> Stream.ofNullable(leaf.text()))
        .anyMatch(field.isSubject());
  }

  private static boolean isSame(KafkaRecord one, KafkaRecord other) {
    return Arrays.equals(one.key(), other.key())
        && Arrays.equals(one.value(), other.value())
        && one.headers().equals(other.headers());
  }
}
