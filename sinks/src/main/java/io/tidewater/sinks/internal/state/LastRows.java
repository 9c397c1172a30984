package io.tidewater.sinks.internal.state;

import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.RecordFiles;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * The newest commit in which a job changed rows. If the table's files show any trace of it, no
 * rollback has undone it, and the progress of the commits since is right for the rows.
 *
 * @param sequence its sequence number; 0 if there was none
 * @param ranges a few of the ranges that it read
 */
public record LastRows(long sequence, List<OffsetRange> ranges) {
  public static final LastRows NONE = new LastRows(0, List.of());

  private static final int MAX_RANGES = 3;
  private static final String TOPIC = "_kafka_topic";
  private static final String PARTITION = "_kafka_partition";
  private static final String EPOCH = "_kafka_epoch";
  private static final String OFFSET = "_kafka_offset";
  private static final Map<String, Type> COORDINATES =
      Map.of(
          TOPIC, Types.StringType.get(),
          PARTITION, Types.IntegerType.get(),
          EPOCH, Types.IntegerType.get(),
          OFFSET, Types.LongType.get());

  /** The commit that takes the jobs from one progress to another. */
  public static LastRows between(
      Map<String, Progress> before, Map<String, Progress> after, long sequence) {
    List<OffsetRange> ranges = new ArrayList<>();
    after.forEach(
        (job, progress) ->
            progress
                .topics()
                .forEach(
                    (name, topic) -> {
                      TopicPosition old =
                          before.getOrDefault(job, Progress.NONE).topics().get(name);
                      Map<Integer, Long> starts =
                          old == null || old.epoch() != topic.epoch() ? Map.of() : old.offsets();
                      topic
                          .offsets()
                          .forEach(
                              (partition, to) -> {
                                long from = starts.getOrDefault(partition, 0L);
                                if (from < to) {
                                  ranges.add(new OffsetRange(name, partition, from, to));
                                }
                              });
                    }));
    ranges.sort(Comparator.comparingLong(range -> range.from() - range.to()));
    return new LastRows(sequence, ranges.stream().limit(MAX_RANGES).toList());
  }

  /**
   * Whether the table's rows are those of the progress that has this commit as its last.
   *
   * @param table which stays at its current snapshot
   * @param storedAt the sequence number of the snapshot that stored that progress
   */
  boolean areIn(Table table, Map<String, Progress> jobs, long storedAt) {
    LiveFiles files = LiveFiles.forUpkeep(table).at(table.currentSnapshot());
    if (files.all().stream()
        .anyMatch(
            file ->
                FileNames.jobOf(file.location()) != null && LiveFiles.sequence(file) > storedAt)) {
      // A job's later commit, to which the table was set forward again.
      return false;
    }
    return sequence == 0
        || sequencesIn(table, files).anyMatch(found -> sequence <= found && found <= storedAt)
        || (hasCoordinates(table.schema())
            && ranges.stream().anyMatch(range -> hasRowOf(range, table, jobs, storedAt)));
  }

  /** A compaction usually gives its files the data sequence number at which it began. */
  private static Stream<Long> sequencesIn(Table table, LiveFiles files) {
    return Stream.concat(
            table.currentSnapshot().allManifests(table.io()).stream()
                .map(manifest -> manifest.sequenceNumber()),
            Stream.<ContentFile<?>>concat(files.all().stream(), files.allDeletes().stream())
                .flatMap(file -> Stream.of(file.dataSequenceNumber(), file.fileSequenceNumber())))
        .filter(Objects::nonNull);
  }

  private static boolean hasCoordinates(Schema schema) {
    return COORDINATES.entrySet().stream()
        .allMatch(column -> column.getValue().equals(schema.findType(column.getKey())));
  }

  /** Searches the files that others have written since. A row that is deleted there counts too. */
  private static boolean hasRowOf(
      OffsetRange range, Table table, Map<String, Progress> jobs, long storedAt) {
    int epoch =
        jobs.values().stream()
            .flatMap(job -> Stream.ofNullable(job.topics().get(range.topic())))
            .mapToInt(TopicPosition::epoch)
            .max()
            .orElse(-1);
    Expression filter =
        Expressions.and(
            Expressions.equal(PARTITION, range.partition()),
            Expressions.greaterThanOrEqual(OFFSET, range.from()),
            Expressions.lessThan(OFFSET, range.to()));
    try (CloseableIterable<FileScanTask> tasks = table.newScan().filter(filter).planFiles()) {
      for (FileScanTask task : tasks) {
        if (LiveFiles.sequence(task.file()) > storedAt && has(table, task.file(), range, epoch)) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean has(Table table, DataFile file, OffsetRange range, int epoch)
      throws IOException {
    try (CloseableIterable<Record> rows =
        RecordFiles.read(table, file, table.schema().select(COORDINATES.keySet()))) {
      for (Record row : rows) {
        if (range.topic().equals(String.valueOf(row.getField(TOPIC)))
            && Objects.equals(row.getField(PARTITION), range.partition())
            && Objects.equals(row.getField(EPOCH), epoch)
            && row.getField(OFFSET) instanceof Long offset
            && range.from() <= offset
            && offset < range.to()) {
          return true;
        }
      }
      return false;
    }
  }
}
