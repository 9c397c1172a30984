package io.tidewater.jobs.wiring;

import io.tidewater.jobs.pipeline.Target;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.streams.internal.table.KeyAndOrder;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.List;
import java.util.stream.Stream;

/**
 * Builds one job's sink of decoded rows. Each kind of target picks the steps that it needs, and
 * ends with {@link #builder}.
 */
public final class RowsSink {
  /** Where a sink without a key looks for a row that an earlier attempt may have written. */
  public enum Search {
    /** In the partition that the record gives now. */
    OWN_PARTITION,

    /**
     * Everywhere, since the record may have been read in another way then. It costs a full scan.
     */
    WHOLE_TABLE
  }

  private final PreparedTables tables;
  private final JobTopics topics;
  private final String job;
  private final Search search;
  private final TableSinkBuilder sink;

  /** For the job of this name, under which it stores its progress. */
  public RowsSink(PreparedTables tables, JobTopics topics, String job, Search search) {
    this.tables = tables;
    this.topics = topics;
    this.job = job;
    this.search = search;
    this.sink = tables.sink(tables.rows(), job).columns(tables.rowColumns()).uid("table");
  }

  /** For the live job. */
  public static RowsSink live(PreparedTables tables, JobTopics topics) {
    return new RowsSink(tables, topics, ProgressKeys.LIVE, Search.OWN_PARTITION);
  }

  /** The target whose rows it writes. */
  public Target target() {
    return tables.pipeline().target();
  }

  /** Keeps only the highest version of each key, or with partial updates of each column. */
  public RowsSink newestOfEachKey() {
    KeyAndOrder.newestOfEachKey(sink, target().rows());
    tables.sourceRule().or(topics::fieldsRule).ifPresent(sink::sourceRule);

    return this;
  }

  /**
   * Writes each record once. The live job's offsets see to that. Any other job may bring a record
   * that the table has already, so its rows are keyed by their Kafka coordinates.
   */
  public RowsSink onceForEachRecord() {
    if (job.equals(ProgressKeys.LIVE)) {
      return this;
    }
    List<String> identity = target().rows().rowOfRecord();
    // With its partition columns in the key, only a row's own partition is searched.
    List<String> partition =
        search == Search.WHOLE_TABLE
            ? List.of()
            : tables.partitionColumns().stream().filter(name -> !identity.contains(name)).toList();
    sink.key(Stream.concat(identity.stream(), partition.stream()).distinct().toArray(String[]::new))
        // Rows without coordinates are from another engine, and must be left alone.
        .nullableInKey(partition)
        .orderBy(SystemColumns.OFFSET.name());
    return this;
  }

  /** Applies the file's checks before publishing, if it has any. */
  public RowsSink checkedBeforePublishing() {
    tables.withPublishChecks(sink);
    return this;
  }

  /** Sets aside a database's change that leaves out a value which no earlier version has. */
  public RowsSink rejectingIncompleteChanges() {
    if (target().rows().changeLog() != null) {
      sink.rejections(topics.rejections(job));
    }
    return this;
  }

  /** The sink's builder, with the steps so far. */
  public TableSinkBuilder builder() {
    return sink;
  }
}
