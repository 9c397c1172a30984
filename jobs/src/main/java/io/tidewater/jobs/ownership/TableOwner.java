package io.tidewater.jobs.ownership;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a second pipeline out of a table. A pipeline may change its name or its topics; one that
 * differs in both is another.
 *
 * @param name of the pipeline that last ran into the table; null if a release that kept none did
 * @param topics those that it read
 */
public record TableOwner(String table, @Nullable String name, Set<String> topics) {
  private static final String TOPICS_NOTE = "topics";

  /** What the live job notes of itself in its progress. */
  public static Map<String, String> notesOf(Pipeline pipeline) {
    return Map.of(
        ProgressKeys.PIPELINE,
        pipeline.name(),
        TOPICS_NOTE,
        String.join(",", pipeline.source().topics()));
  }

  /** The consumer group that the live job reports its offsets to. */
  public static String groupOf(PipelineSettings pipeline) {
    return "tidewater-" + pipeline.name();
  }

  /** The owner of one of the pipeline's tables, unless the tables show that to be this pipeline. */
  public static Optional<TableOwner> rivalOf(Pipeline pipeline, Catalog catalog) {
    PipelineProgress progress = PipelineProgress.read(pipeline, catalog).staged();
    Table rows = progress.rowsTable();
    if (Stream.of(progress.table(), rows)
        .anyMatch(table -> table != null && ViewDefinition.in(table.properties()).isPresent())) {
      // Such a table is refused as one that does not fit.
      return Optional.empty();
    }
    return rivalIn(pipeline.target().table().name(), progress.live(), pipeline)
        .or(
            () ->
                rows == null
                    ? Optional.empty()
                    : rivalIn(
                        pipeline.target().rowsTable().name(),
                        TableProgress.of(rows, TableProgress.LIVE),
                        pipeline));
  }

  /**
   * Refuses the pipeline, unless the table has no name and the brokers show it to be the owner.
   *
   * @param onMissing skipping takes over a table that has no name
   * @throws TableConflictException with the cause and the remedy
   */
  public void requireToBe(Pipeline pipeline, KafkaAccess kafka, RunOptions.OnMissing onMissing) {
    if (name == null
        && (onMissing == RunOptions.OnMissing.SKIP || hasReadTheTopics(pipeline, kafka))) {
      return;
    }
    throw new TableConflictException(
        "Table %s belongs to another pipeline: it holds the offsets of %s, which reads %s, and this is %s, which reads %s. Nothing was written. Give this one a table.name of its own, or list all topics in one pipeline. If the two are the same pipeline, %s."
            .formatted(
                table,
                name == null ? "one" : name,
                String.join(", ", topics),
                pipeline.name(),
                String.join(", ", pipeline.source().topics()),
                name == null
                    ? "run it once with --skip-missing"
                    : "run it once with the new topics as " + name + ", and rename it then"));
  }

  private static Optional<TableOwner> rivalIn(String table, Progress live, Pipeline pipeline) {
    String name = live.notes().get(ProgressKeys.PIPELINE);
    String noted = live.notes().get(TOPICS_NOTE);
    Set<String> topics =
        new TreeSet<>(noted == null ? live.topics().keySet() : List.of(noted.split(",", -1)));
    boolean isOwner =
        topics.isEmpty()
            || pipeline.name().equals(name)
            || !Collections.disjoint(topics, pipeline.source().topics());
    return isOwner ? Optional.empty() : Optional.of(new TableOwner(table, name, topics));
  }

  /**
   * A run leaves its name in two places: its consumer group, whose offsets expire, and the
   * dead-letter topic that is named after it.
   */
  private boolean hasReadTheTopics(Pipeline pipeline, KafkaAccess kafka) {
    try (Topics brokers = new Topics(kafka)) {
      Set<String> read = brokers.readBy(groupOf(pipeline));
      return read.isEmpty()
          ? brokers.partitions(pipeline.name() + ".dead") > 0
          : !Collections.disjoint(read, topics);
    }
  }
}
