package io.tidewater.jobs.unchanged;

import io.tidewater.jobs.unchanged.CompletingFormat.Reader;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.rules.RowRules;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Judges the nulls in updates that could stand for an unchanged value, by the row's previous
 * version. It knows nothing, and costs nothing, until the first of them. For use by one thread.
 */
final class NullUpdates {
  private final DecoderContext around;
  private final SuspectNulls suspects;
  private @Nullable PreviousVersions previous;
  private @Nullable TopicPartition audited;

  NullUpdates(DecoderContext around, SuspectNulls suspects) {
    this.around = around;
    this.suspects = suspects;
  }

  /** The row, if its nulls in these fields are real. */
  Decoded judge(Decoded.Row decoded, Set<String> nulls, KafkaRecord record)
      throws UnavailableException {
    NamedRow row = around.named(decoded);
    PreviousVersions versions = prepareFor(record);
    List<String> large = nulls.stream().filter(versions.largeBefore(row)::contains).toList();
    if (!large.isEmpty()) {
      return around.reader == Reader.AUDIT && around.topics.isMirror()
          ? asUnchanged(decoded, row, large)
          : suspects.refusal(large.get(0), "the row's previous value was large");
    }
    // An audit may lack the records by which the job knew the row.
    if (around.reader == Reader.AUDIT || versions.hasSeen(row)) {
      return decoded;
    }
    return nulls.stream()
        .filter(suspects::lacksMarker)
        .findFirst()
        .<Decoded>map(field -> suspects.refusal(field, "no earlier version of the row is known"))
        .orElse(decoded);
  }

  /** Null if these nulls, which the filter has read and failed on, are real. */
  @Nullable Decoded refusalOfFiltered(Set<String> nulls, KafkaRecord record)
      throws UnavailableException {
    for (String field : nulls) {
      if (suspects.lacksMarker(field)) {
        return suspects.refusal(field, "the table lacks the earlier versions that where left out");
      }
    }
    Set<String> large = prepareFor(record).largeBefore(record);
    return nulls.stream()
        .filter(large::contains)
        .findFirst()
        .map(field -> suspects.refusal(field, "the row's previous value was large"))
        .orElse(null);
  }

  /** Takes in what has become of a partition's next record. */
  void follow(KafkaRecord record, Decoded decoded) throws UnavailableException {
    boolean isInDoubt =
        decoded instanceof Decoded.Dead dead && dead.reason().contains(SuspectNulls.WORDS);
    boolean isFollowing =
        around.reader == Reader.AUDIT
            || (around.reader == Reader.LIVE && (previous != null || isInDoubt));
    if (isFollowing && decoded instanceof Decoded.Row row) {
      NamedRow named = around.named(row);
      prepareFor(record).follow(named, named.fieldsAt(row.unchanged()));
    } else if (isFollowing && decoded instanceof Decoded.Dead dead) {
      prepareFor(record).follow(record, dead.reason());
    } else if (isFollowing && RowRules.isFiltered(decoded)) {
      prepareFor(record).follow(record, "");
    }
  }

  private PreviousVersions prepareFor(KafkaRecord record) throws UnavailableException {
    PreviousVersions versions = previous;
    boolean isOutdated =
        switch (around.reader) {
          case LIVE -> false;
          case REPAIR, REPLAY -> versions != null && !versions.isLoadedPast(record);
          // It reads one partition after another, which is not the order of their changes.
          case AUDIT -> !LogReader.partitionOf(record).equals(audited);
        };
    if (versions == null || isOutdated) {
      ChangeTopics topics = around.keyedFor(record);
      PreviousVersions fresh = new PreviousVersions(topics, suspects, around.declared);
      if (around.reader != Reader.AUDIT) {
        around.search(
            (table, log) -> {
              fresh.load(table, new StoredRowReader(topics, around.declared), log);
              return fresh;
            });
      }
      versions = fresh;
      previous = fresh;
      audited = LogReader.partitionOf(record);
    }
    if (around.reader == Reader.LIVE && !versions.hasCaughtUpWith(record)) {
      try (LogReader log = new LogReader(around.topics)) {
        versions.catchUpWith(record, around.firstOffset(record), log);
      }
    }
    return versions;
  }

  /** So an audit expects the large value to have stayed, and finds a table that has lost it. */
  private static Decoded asUnchanged(Decoded.Row decoded, NamedRow row, List<String> fields) {
    List<Integer> positions =
        IntStream.range(0, row.data().getArity())
            .filter(
                i -> decoded.unchanged().contains(i) || fields.contains(row.form().fields.get(i)))
            .boxed()
            .toList();
    return new Decoded.Row(
        decoded.row(), decoded.eventTime(), decoded.schema(), positions, decoded.hasMisfit());
  }
}
