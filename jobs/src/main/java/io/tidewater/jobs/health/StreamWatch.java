package io.tidewater.jobs.health;

import io.tidewater.jobs.background.BackgroundWork;
import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.progress.Progress;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.metrics.MetricGroup;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Shows as metrics where the table stands, and how far Kafka is ahead of it. It looks from outside,
 * so the figures stay true while the job's own tasks are stuck, and outlast their restarts.
 */
public final class StreamWatch implements BackgroundWork {
  private static final long serialVersionUID = 1L;
  private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(2);
  private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(1);
  private static final Duration KAFKA_PATIENCE = Duration.ofSeconds(10);

  private final Connections connections;
  private final KafkaAccess kafka;
  private final Pipeline.Start start;
  private final String tableName;
  private final String rowsTableName;
  private final Duration checkpointInterval;
  private final StreamGauges gauges;

  /** Keeps nothing of the pipeline that is secret. */
  public StreamWatch(Pipeline pipeline) {
    this.connections = pipeline.connections();
    this.kafka = pipeline.kafka();
    this.start = pipeline.source().start();
    this.tableName = pipeline.target().table().name();
    this.rowsTableName = pipeline.target().rowsTable().name();
    this.checkpointInterval = pipeline.checkpointInterval();
    this.gauges = StreamGauges.of(pipeline);
  }

  static Duration intervalFor(Duration checkpointInterval) {
    Duration three = checkpointInterval.multipliedBy(3);
    if (three.compareTo(SHORTEST_INTERVAL) < 0) {
      return SHORTEST_INTERVAL;
    }
    return three.compareTo(LONGEST_INTERVAL) > 0 ? LONGEST_INTERVAL : three;
  }

  @Override
  public Duration interval() {
    return intervalFor(checkpointInterval);
  }

  @Override
  public Rounds open(MetricGroup metrics) {
    metrics.gauge("checkpointIntervalMillis", checkpointInterval::toMillis);
    return new Looks(metrics);
  }

  private final class Looks implements Rounds {
    private final WatchedTables tables = new WatchedTables(connections);
    private final HealthClients brokers = new HealthClients(kafka);
    private final GaugeGroup ofProgress;
    private final GaugeGroup ofKafka;
    private final PublishGauges ofPublishing;
    private Progress.LastBatch lastBatch = Progress.NONE.batch();
    private @Nullable Instant lastCommit;

    Looks(MetricGroup metrics) {
      this.ofPublishing = new PublishGauges(metrics);
      this.ofProgress = new GaugeGroup(metrics, "progressAgeMillis", interval(), System::nanoTime);
      this.ofKafka = new GaugeGroup(metrics, "kafkaAgeMillis", interval(), System::nanoTime);
    }

    @Override
    public void next() throws InterruptedException {
      Progress live;
      try {
        live = lookAtTables();
      } catch (RuntimeException e) {
        tables.close();
        throw e;
      }
      try {
        ConsumerLag lag = brokers.lag(gauges.topics(), start, live, KAFKA_PATIENCE);
        ofKafka.publish(StreamGauges.ofKafka(lag, Instant.now()));
      } catch (RuntimeException e) {
        brokers.close();
        throw e;
      }
    }

    @Override
    public void close() {
      try (tables) {
        brokers.close();
      }
    }

    private Progress lookAtTables() {
      Table table = tables.refresh(tableName);
      JobsProgress jobs =
          JobsProgress.of(
              table, rowsTableName.equals(tableName) ? table : tables.refresh(rowsTableName));
      if (!jobs.live().batch().id().equals(lastBatch.id())) {
        lastCommit = jobs.lastCommitIn(table).orElse(null);
        lastBatch = jobs.live().batch();
      }
      ofProgress.publish(gauges.ofProgress(jobs, lastCommit, Instant.now()));
      if (table != null) {
        ofPublishing.show(Publication.of(table));
      }
      return jobs.live();
    }
  }
}
