package io.tidewater.jobs;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does a round of upkeep for each number. Flink cancels it by interrupting the task. */
final class UpkeepRounds extends RichMapFunction<Long, Long> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(UpkeepRounds.class);

  private final Map<String, String> catalogProperties;
  private final List<String> tables;
  private final Duration interval;
  private final Duration orphanAge;
  private final Effort effort;
  private final @Nullable String scratch;
  private final MaintainOptions.Host host;
  private transient @Nullable Counters counters;
  private transient @Nullable OpenCatalog catalog;
  private transient @Nullable Maintenance maintenance;

  private record Counters(
      Counter rounds,
      Counter failures,
      Counter filesRewritten,
      Counter snapshotsExpired,
      Counter orphansDeleted) {

    void add(Outcome outcome) {
      switch (outcome.chore()) {
        case COMPACT, TOMBSTONES -> filesRewritten.inc(outcome.count());
        case EXPIRE -> snapshotsExpired.inc(outcome.count());
        case ORPHANS -> orphansDeleted.inc(outcome.count());
        case MANIFESTS -> {}
      }
    }
  }

  UpkeepRounds(Pipeline pipeline, MaintainOptions options) {
    this.catalogProperties = Map.copyOf(pipeline.catalog());
    this.tables = Maintenance.tablesOf(pipeline);
    this.interval = pipeline.maintenance().interval();
    this.orphanAge = pipeline.maintenance().orphanAge();
    this.effort = options.effort();
    this.scratch = options.scratch() == null ? null : options.scratch().toString();
    this.host = options.host();
  }

  @Override
  public void open(OpenContext context) {
    MetricGroup metrics = getRuntimeContext().getMetricGroup();
    counters =
        new Counters(
            metrics.counter("upkeepRounds"),
            metrics.counter("upkeepFailures"),
            metrics.counter("filesRewritten"),
            metrics.counter("snapshotsExpired"),
            metrics.counter("orphansDeleted"));
  }

  @Override
  public Long map(Long round) throws InterruptedException {
    if (round > 1) {
      Thread.sleep(interval.toMillis());
    }
    Counters counted = Objects.requireNonNull(counters);
    try {
      host.inTurn(
          () ->
              maintenance()
                  .round(
                      effort,
                      outcome -> {
                        LOG.info("{}: {}", outcome.table(), outcome.text());
                        counted.add(outcome);
                        host.done(outcome);
                      }));
    } catch (RuntimeException e) {
      if (effort == Effort.THOROUGH || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      LOG.warn("A round of upkeep failed", e);
      counted.failures.inc();
      host.failed(e);
    }
    counted.rounds.inc();
    return round;
  }

  // Within a round, so that a catalog that is down costs only that round.
  private Maintenance maintenance() {
    if (maintenance == null) {
      catalog = Catalogs.open(catalogProperties);
      maintenance =
          new Maintenance(
              tables,
              orphanAge,
              catalog.catalog(),
              Path.of(scratch == null ? System.getProperty("java.io.tmpdir") : scratch));
    }
    return maintenance;
  }

  @Override
  public void close() {
    if (catalog != null) {
      catalog.close();
    }
  }
}
