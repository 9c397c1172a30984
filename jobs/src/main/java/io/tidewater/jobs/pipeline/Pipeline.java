package io.tidewater.jobs.pipeline;

import io.tidewater.operators.avro.RegistryAccess;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A checked pipeline file, with its defaults filled in: a source, and the target that its records
 * go to.
 *
 * @param maxDeadShare the share of recent records that may be dead letters; 1 for any
 * @param flink Flink options
 * @param siblings null unless it is one table of a file with many
 */
public record Pipeline(
    String name,
    Source source,
    Target target,
    EventTime eventTime,
    Late late,
    String deadLetterTopic,
    double maxDeadShare,
    Connections connections,
    Duration checkpointInterval,
    Map<String, String> flink,
    Maintenance maintenance,
    @Nullable Siblings siblings)
    implements PipelineSettings {

  /** One that has a file to itself. */
  public Pipeline(
      String name,
      Source source,
      Target target,
      EventTime eventTime,
      Late late,
      String deadLetterTopic,
      double maxDeadShare,
      Connections connections,
      Duration checkpointInterval,
      Map<String, String> flink,
      Maintenance maintenance) {
    this(
        name,
        source,
        target,
        eventTime,
        late,
        deadLetterTopic,
        maxDeadShare,
        connections,
        checkpointInterval,
        flink,
        maintenance,
        null);
  }

  /** A word for an encoding with an envelope. Stored fingerprints hold its name. */
  public enum Format {
    JSON(SourceEncoding.JSON, SourceEnvelope.NONE),
    DEBEZIUM_JSON(SourceEncoding.CONNECT_JSON, SourceEnvelope.DEBEZIUM),
    AVRO(SourceEncoding.AVRO, SourceEnvelope.NONE),
    DEBEZIUM_AVRO(SourceEncoding.AVRO, SourceEnvelope.DEBEZIUM),
    PROTOBUF(SourceEncoding.PROTOBUF, SourceEnvelope.NONE),
    DEBEZIUM_PROTOBUF(SourceEncoding.PROTOBUF, SourceEnvelope.DEBEZIUM),
    JSON_SCHEMA(SourceEncoding.JSON_SCHEMA, SourceEnvelope.NONE),
    DEBEZIUM_JSON_SCHEMA(SourceEncoding.JSON_SCHEMA, SourceEnvelope.DEBEZIUM),
    CONNECT_JSON(SourceEncoding.CONNECT_JSON, SourceEnvelope.NONE),
    CANAL_JSON(SourceEncoding.JSON, SourceEnvelope.CANAL),
    MAXWELL_JSON(SourceEncoding.JSON, SourceEnvelope.MAXWELL),
    OGG_JSON(SourceEncoding.JSON, SourceEnvelope.OGG),
    DMS_JSON(SourceEncoding.JSON, SourceEnvelope.DMS);

    private final SourceEncoding encoding;
    private final SourceEnvelope envelope;

    Format(SourceEncoding encoding, SourceEnvelope envelope) {
      this.encoding = encoding;
      this.envelope = envelope;
    }

    public SourceEncoding encoding() {
      return encoding;
    }

    public SourceEnvelope envelope() {
      return envelope;
    }

    /** Whether the records are a database's changes. */
    public boolean isChangeLog() {
      return envelope != SourceEnvelope.NONE;
    }
  }

  /** Where the user's columns come from. */
  public enum ColumnOrigin {
    /** The file declares them. */
    FILE,
    /**
     * The input's schema has yet to give them, through {@code PipelineFile.with}. Until then there
     * are none, and the names of columns in other options are unchecked.
     */
    AWAITED,
    /** The input's schema gave them. */
    INFERRED
  }

  /**
   * How the table comes by its columns.
   *
   * @param maxAddedColumns how many more the input may add
   * @param key whether the file names the key, or a change log's Kafka keys do. While it is
   *     awaited, rows have no key
   */
  public record Evolution(ColumnOrigin columns, int maxAddedColumns, ColumnOrigin key) {
    /** For a file that names its key, or needs none. */
    public Evolution(ColumnOrigin columns, int maxAddedColumns) {
      this(columns, maxAddedColumns, ColumnOrigin.FILE);
    }
  }

  /**
   * Where records come from.
   *
   * @param brokers empty for the embedded broker
   * @param properties for every Kafka client
   * @param registry null unless values or keys are Avro
   */
  public record Source(
      List<String> topics,
      String brokers,
      Start start,
      Map<String, String> properties,
      Format format,
      @Nullable RegistryAccess registry,
      ProtobufSettings protobuf) {

    // The properties may hold secrets.
    @Override
    public String toString() {
      return "Source" + topics;
    }
  }

  /**
   * Where reading starts while the table has no progress. Only {@code AT} has an instant.
   *
   * @param offsets by topic and partition; empty but for {@code OFFSETS}
   */
  public record Start(Kind kind, @Nullable Instant instant, Map<String, Map<Integer, Long>> offsets)
      implements Serializable {
    /** A start without offsets. */
    public Start(Kind kind, @Nullable Instant instant) {
      this(kind, instant, Map.of());
    }

    /** The kinds of start. */
    public enum Kind {
      EARLIEST,
      LATEST,
      AT,
      OFFSETS
    }
  }

  /**
   * How event time moves.
   *
   * @param followClock whether it moves on with the clock while every partition is idle
   * @param maxDrift how far a partition may be read ahead of the slowest one that has a backlog;
   *     null for no limit
   */
  public record EventTime(
      Duration outOfOrderness,
      Duration idleAfter,
      Duration maxFuture,
      boolean followClock,
      @Nullable Duration maxDrift) {}

  /**
   * What new data must pass before {@code main} shows it. A check that is null is not made.
   *
   * @param maxNullShares by column of the table
   * @param minRecords new data waits until it has this many records or rows
   */
  public record Publish(
      @Nullable Double maxDeadShare,
      Map<String, Double> maxNullShares,
      @Nullable RowCount rowCount,
      @Nullable Duration freshness,
      int minRecords)
      implements Serializable {}

  /** The least and the most records, as multiples of the recent norm. */
  public record RowCount(double min, double max) implements Serializable {}

  /**
   * What becomes of late events.
   *
   * @param usesTopic whether they are written to the topic
   */
  public record Late(Policy policy, String topic, boolean usesTopic) {
    /** Whether the live job writes a late event to the table, or leaves it for repair. */
    public enum Policy {
      APPLY,
      HOLD
    }
  }

  /**
   * The table that is written.
   *
   * @param name with its namespace, separated by dots
   * @param formatVersion null if the file leaves it open: a table keeps its own, and a new one gets
   *     the lowest that holds its columns
   * @param properties Iceberg table properties, including those that {@code maintenance} stands for
   */
  public record Table(
      String name,
      List<PartitionField> partitionBy,
      List<SortField> sortBy,
      @Nullable Integer formatVersion,
      Map<String, String> properties) {}

  /**
   * How upkeep is paced.
   *
   * @param interval the pause between rounds
   * @param orphanAge how old a file that no table refers to must be before it is deleted
   */
  public record Maintenance(Duration interval, Duration orphanAge) implements Serializable {}

  /** A partition field; {@code transform} is as Iceberg spells it, such as {@code bucket[16]}. */
  public record PartitionField(String column, String transform) {}

  /** A sort field. */
  public record SortField(String column, boolean descending) {}

  @Override
  public String brokers() {
    return source.brokers();
  }

  @Override
  public String repairTopic() {
    return late.topic();
  }

  @Override
  public boolean hasDerivedTable() {
    return target.isDerived();
  }

  /** The same pipeline, reading from these brokers. */
  public Pipeline withBrokers(String brokers) {
    return with(
        new Source(
            source.topics(),
            brokers,
            source.start(),
            source.properties(),
            source.format(),
            source.registry(),
            source.protobuf()),
        target,
        connections);
  }

  /** The same pipeline, writing through this catalog. Its jobs then hold its secrets. */
  public Pipeline withCatalog(Map<String, String> properties) {
    return with(source, target, connections.withCatalog(properties));
  }

  /** The same pipeline, with this target. */
  public Pipeline withTarget(Target newTarget) {
    return with(source, newTarget, connections);
  }

  /** The same pipeline, as one table of many. */
  public Pipeline among(Siblings others) {
    return new Pipeline(
        name,
        source,
        target,
        eventTime,
        late,
        deadLetterTopic,
        maxDeadShare,
        connections,
        checkpointInterval,
        flink,
        maintenance,
        others);
  }

  private Pipeline with(Source newSource, Target newTarget, Connections newConnections) {
    return new Pipeline(
        name,
        newSource,
        newTarget,
        eventTime,
        late,
        deadLetterTopic,
        maxDeadShare,
        newConnections,
        checkpointInterval,
        flink,
        maintenance,
        siblings);
  }

  // The Flink options may hold secrets.
  @Override
  public String toString() {
    return "Pipeline[" + name + "]";
  }
}
