package io.tidewater.jobs.erase;

import io.tidewater.jobs.bans.ErasedField;
import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.protobuf.TableNumbers;
import io.tidewater.jobs.sidetopics.OwnRecords;
import io.tidewater.jobs.sidetopics.RecordEncodings;
import io.tidewater.jobs.sidetopics.SubjectColumn;
import io.tidewater.jobs.sidetopics.UnroutedRecords;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.side.SideFormat.Stored;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Some of the records in a pipeline's side topics, and what to look for in them.
 *
 * @param owns takes the side topic's name and a record of it
 * @param isCurrent whether they are meant for a table that the pipeline has
 * @param topics all that the table has noted
 * @param columns of that table
 * @param fields that were erased from a whole pipeline
 * @param versions takes the brokers; null unless a late event of a subject deletes its key
 */
record SideShare(
    BiPredicate<String, Stored> owns,
    boolean isCurrent,
    RecordEncodings parts,
    List<String> topics,
    List<SubjectColumn> columns,
    List<ErasedField> fields,
    @Nullable Function<String, LateEventVersions> versions) {
  private static final String TOPIC_NOTE = "side-topic.";

  /** A table's own records, with nothing to look for yet. */
  static SideShare of(PipelineProgress progress) {
    Pipeline pipeline = progress.pipeline();
    OwnRecords own = OwnRecords.of(progress);
    Table rows = progress.rowsTable();
    NumberStore numbers = rows == null ? NumberStore.NONE : TableNumbers.asOf(rows);
    // The topics may have had other names.
    PipelineProgress staged = progress.staged();
    List<String> topics =
        Stream.of(staged.live(), staged.repair(), staged.replay(), staged.backfill())
            .flatMap(job -> job.notes().keySet().stream())
            .filter(note -> note.startsWith(TOPIC_NOTE))
            .map(note -> note.substring(TOPIC_NOTE.length()))
            .toList();
    return new SideShare(
        (topic, record) -> record.isOf(own),
        true,
        RecordEncodings.of(pipeline, PipelineFormats.values(pipeline, numbers), numbers),
        topics,
        List.of(),
        List.of(),
        null);
  }

  SideShare erasing(SubjectColumn column, @Nullable Function<String, LateEventVersions> held) {
    return new SideShare(owns, isCurrent, parts, topics, List.of(column), fields, held);
  }

  SideShare erasing(List<ErasedField> shared) {
    return new SideShare(owns, isCurrent, parts, topics, columns, shared, versions);
  }

  /**
   * The records of these source topics that are no table's, to be searched in the same way. A table
   * that was dropped or replaced leaves some that no other pipeline would erase.
   */
  SideShare strays(String pipeline, Predicate<String> sourceTopics) {
    return new SideShare(
        (topic, record) ->
            sourceTopics.test(record.record().source().topic())
                && (topic.startsWith(pipeline + ".") || UnroutedRecords.includes(pipeline, record)),
        false,
        parts.ofNoTable(),
        List.of(),
        columns,
        fields,
        null);
  }

  /** The records that found no table, from whichever source topic. */
  SideShare unrouted(String pipeline) {
    return new SideShare(
        (topic, record) -> UnroutedRecords.includes(pipeline, record),
        false,
        parts.ofNoTable(),
        List.of(),
        columns,
        fields,
        null);
  }

  /** The same records, judged by the shared fields alone. */
  SideShare withoutColumns() {
    return new SideShare(owns, isCurrent, parts, topics, List.of(), fields, null);
  }
}
