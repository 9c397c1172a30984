package io.tidewater.jobs.sidetopics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.redact.LeafField;
import io.tidewater.operators.format.internal.redact.RecordFields;
import io.tidewater.operators.format.internal.redact.RowLists;
import io.tidewater.operators.side.SideFormat.Stored;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** Keeps the rest of a change when an erased subject is only a part of it. */
final class OthersRows {
  private static final String REASON =
      "an erased subject's row was taken out of it; replay it to see whether the others are at fault";

  private OthersRows() {}

  /**
   * The change without the subject's rows. Empty unless it has some of theirs and some of others.
   */
  static Optional<Stored> of(
      Stored stored,
      RecordFields change,
      SideTopicKind side,
      Predicate<List<LeafField>> isSubjects) {
    KafkaRecord source = stored.record().source();
    return RowLists.without(Objects.requireNonNull(source.value()), change.layout(), isSubjects)
        .map(rest -> stored.with(source.key(), rest))
        // A dead letter's reason may quote the row.
        .map(kept -> side == SideTopicKind.DEAD_LETTERS ? kept.because(REASON) : kept);
  }

  /**
   * The change without the fields that repeat its values, such as its SQL, if they have a subject.
   */
  static Optional<Stored> withoutEchoes(
      Stored stored, RecordFields change, Predicate<byte[]> hasSubject)
      throws UnavailableException {
    Blanks echoes = new Blanks(change.layout().echoes());
    if (change.leaves().stream()
        .noneMatch(
            leaf ->
                leaf.text() != null
                    && echoes.covers(leaf.path())
                    && hasSubject.test(leaf.text().getBytes(UTF_8)))) {
      return Optional.empty();
    }
    byte[] blanked = change.with(echoes);
    return Optional.of(
        blanked == null ? stored.erased() : stored.with(stored.record().source().key(), blanked));
  }
}
