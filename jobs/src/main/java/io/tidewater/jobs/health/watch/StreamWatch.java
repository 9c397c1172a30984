package io.tidewater.jobs.health.watch;

import io.tidewater.jobs.background.BackgroundWork;
import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.health.HealthClients;
import io.tidewater.jobs.health.TableOffsets;
import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.progress.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.metrics.MetricGroup;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Shows as metrics where each table stands, and how far Kafka is ahead of it. It looks from
 * outside, so the figures stay true while the job's own tasks are stuck, and outlast their
 * restarts.
 */
public final class StreamWatch implements BackgroundWork {
  private static final long serialVersionUID = 1L;
  private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(2);
  private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(1);
  private static final Duration KAFKA_PATIENCE = Duration.ofSeconds(10);
  static final Duration PER_TABLE = Duration.ofMillis(100);

  private final Connections connections;
  private final KafkaAccess kafka;
  private final Duration checkpointInterval;
  private final WatchScope scope;

  /** Keeps nothing of the pipeline that is secret. */
  public StreamWatch(Pipeline pipeline) {
    this(pipeline, WatchScope.Lone.of(pipeline));
  }

  /** For each table of many, including those that appear later. */
  public StreamWatch(TableSet set) {
    this(set.common(), new WatchScope.Routed(set));
  }

  private StreamWatch(PipelineSettings pipeline, WatchScope scope) {
    this.connections = pipeline.connections();
    this.kafka = pipeline.kafka();
    this.checkpointInterval = pipeline.checkpointInterval();
    this.scope = scope;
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

    return new Looks(metrics);
  }

  /** One table's gauges. */
  private static final class Readings {
    final List<GaugeGroup> ofProgress = new ArrayList<>();
    final List<GaugeGroup> ofKafka = new ArrayList<>();
    final List<PublishGauges> ofPublishing = new ArrayList<>();
    Progress.LastBatch lastBatch = Progress.NONE.batch();
    @Nullable Instant lastCommit;

    Readings(List<MetricGroup> groups, Supplier<Duration> period) {
      for (MetricGroup group : groups) {
        ofProgress.add(new GaugeGroup(group, "progressAgeMillis", period, System::nanoTime));
        ofKafka.add(new GaugeGroup(group, "kafkaAgeMillis", period, System::nanoTime));
        ofPublishing.add(new PublishGauges(group));
      }
    }
  }

  private final class Looks implements Rounds, WatchRota.Visitor {
    private final WatchedTables tables = new WatchedTables(connections);
    private final WatchRota rota = new WatchRota(scope, tables, interval(), PER_TABLE);
    private final HealthClients brokers = new HealthClients(kafka);
    private final Map<String, Readings> readings = new HashMap<>();

    /** The tables whose progress this round has read. */
    private final Map<Readings, TableOffsets> read = new LinkedHashMap<>();

    private final MetricGroup metrics;

    Looks(MetricGroup metrics) {
      this.metrics = metrics;
    }

    @Override
    public void next() throws InterruptedException {
      read.clear();
      rota.round(this);
      if (read.isEmpty()) {
        return;
      }
      try {
        Iterator<ConsumerLag> lags =
            brokers.lags(List.copyOf(read.values()), KAFKA_PATIENCE).iterator();
        for (Readings shown : read.keySet()) {
          publish(shown.ofKafka, StreamGauges.ofKafka(lags.next(), Instant.now()));
        }
      } catch (RuntimeException e) {
        brokers.close();
        throw e;
      }
    }

    @Override
    public void visit(WatchedPipeline pipeline) {
      Readings shown = readingsOf(pipeline);
      Table table = tables.refresh(pipeline.table());
      JobsProgress jobs = JobsProgress.of(table, tables.refresh(pipeline.rowsTable()));
      if (!jobs.live().batch().id().equals(shown.lastBatch.id())) {
        shown.lastCommit = jobs.lastCommitIn(table).orElse(null);
        shown.lastBatch = jobs.live().batch();
      }
      Map<String, Number> values =
          new HashMap<>(pipeline.gauges().ofProgress(jobs, shown.lastCommit, Instant.now()));
      values.put("checkpointIntervalMillis", checkpointInterval.toMillis());
      values.put("commitDelayMillis", pipeline.commitDelay().toMillis());
      publish(shown.ofProgress, values);
      if (table != null) {
        Publication publication = Publication.of(table);
        shown.ofPublishing.forEach(gauges -> gauges.show(publication));
      }
      read.put(shown, new TableOffsets(pipeline.gauges().topics(), pipeline.start(), jobs.live()));
    }

    @Override
    public void miss(WatchedPipeline pipeline) {
      Readings shown = readingsOf(pipeline);
      publish(shown.ofProgress, Map.of());
      publish(shown.ofKafka, Map.of());
      shown.ofPublishing.forEach(PublishGauges::clear);
    }

    @Override
    public void close() {
      try (tables) {
        brokers.close();
      }
    }

    private Readings readingsOf(WatchedPipeline pipeline) {
      return readings.computeIfAbsent(
          pipeline.table(), table -> new Readings(scope.groupsOf(table, metrics), rota::period));
    }

    private static void publish(List<GaugeGroup> groups, Map<String, Number> values) {
      groups.forEach(group -> group.publish(values));
    }
  }
}
