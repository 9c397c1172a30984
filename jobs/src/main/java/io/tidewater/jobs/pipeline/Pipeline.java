package io.tidewater.jobs.pipeline;

import io.tidewater.operators.decode.RowShape;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A checked pipeline file, with its defaults filled in.
 *
 * @param rows for an ingest with {@code dedupe-by}, those columns are the key and the event time is
 *     the order; {@code rows.deletes()} is null for every ingest
 * @param catalog Iceberg catalog properties; empty for the local catalog
 * @param flink Flink options
 */
public record Pipeline(
    String name,
    Job job,
    Source source,
    RowShape rows,
    EventTime eventTime,
    Duration tombstoneRetention,
    String deadLetterTopic,
    Table table,
    Map<String, String> catalog,
    Duration checkpointInterval,
    Map<String, String> flink) {

  /** The kind of job. */
  public enum Job {
    INGEST,
    UPSERT
  }

  /**
   * Where records come from.
   *
   * @param brokers empty for the embedded broker
   * @param properties for every Kafka client
   */
  public record Source(
      List<String> topics, String brokers, Start start, Map<String, String> properties) {

    // The properties may hold secrets.
    @Override
    public String toString() {
      return "Source" + topics;
    }
  }

  /** Where reading starts while the table has no progress. Only {@code AT} has an instant. */
  public record Start(Kind kind, @Nullable Instant instant) {
    /** The kinds of start. */
    public enum Kind {
      EARLIEST,
      LATEST,
      AT
    }
  }

  /** How event time moves. */
  public record EventTime(Duration outOfOrderness, Duration idleAfter, Duration maxFuture) {}

  /**
   * The table that is written.
   *
   * @param name with its namespace, parted by dots
   * @param properties Iceberg table properties, including those that {@code maintenance} stands for
   */
  public record Table(
      String name,
      List<PartitionField> partitionBy,
      List<SortField> sortBy,
      int formatVersion,
      Map<String, String> properties) {}

  /** A partition field; {@code transform} is as Iceberg spells it, such as {@code bucket[16]}. */
  public record PartitionField(String column, String transform) {}

  /** A sort field. */
  public record SortField(String column, boolean descending) {}

  /** The same pipeline, reading from these brokers. */
  public Pipeline withBrokers(String brokers) {
    return with(new Source(source.topics(), brokers, source.start(), source.properties()), catalog);
  }

  /** The same pipeline, writing through this catalog. */
  public Pipeline withCatalog(Map<String, String> properties) {
    return with(source, properties);
  }

  private Pipeline with(Source newSource, Map<String, String> newCatalog) {
    return new Pipeline(
        name,
        job,
        newSource,
        rows,
        eventTime,
        tombstoneRetention,
        deadLetterTopic,
        table,
        newCatalog,
        checkpointInterval,
        flink);
  }

  // The catalog and Flink options may hold secrets.
  @Override
  public String toString() {
    return "Pipeline[" + name + "]";
  }
}
