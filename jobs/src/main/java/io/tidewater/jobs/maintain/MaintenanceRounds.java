package io.tidewater.jobs.maintain;

import io.tidewater.jobs.background.BackgroundWork;
import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Rounds of upkeep in a Flink task. */
public record MaintenanceRounds(
    Connections connections,
    Maintainer.Factory tables,
    Duration interval,
    Effort effort,
    @Nullable String scratch,
    MaintainOptions.Host host)
    implements BackgroundWork {
  private static final Logger LOG = LoggerFactory.getLogger(MaintenanceRounds.class);

  public static MaintenanceRounds of(Pipeline pipeline, MaintainOptions options) {
    return of(pipeline, Maintainer.of(pipeline), options);
  }

  public static MaintenanceRounds of(ViewPipeline view, MaintainOptions options) {
    return of(view, Maintainer.of(view), options);
  }

  public static MaintenanceRounds of(TableSet set, MaintainOptions options) {
    return of(set.common(), Maintainer.of(set), options);
  }

  private static MaintenanceRounds of(
      PipelineSettings pipeline, Maintainer.Factory tables, MaintainOptions options) {
    return new MaintenanceRounds(
        pipeline.connections(),
        tables,
        pipeline.maintenance().interval(),
        options.effort(),
        options.scratch() == null ? null : options.scratch().toString(),
        options.host());
  }

  @Override
  public Rounds open(MetricGroup metrics) {
    return new CountedRounds(metrics);
  }

  private final class CountedRounds implements Rounds {
    private final Counter rounds;
    private final Counter failures;
    private final Counter filesRewritten;
    private final Counter snapshotsExpired;
    private final Counter orphansDeleted;
    private Map<String, String> openedWith = Map.of();
    private @Nullable OpenCatalog catalog;
    private @Nullable Maintainer maintenance;

    CountedRounds(MetricGroup metrics) {
      rounds = metrics.counter("upkeepRounds");
      failures = metrics.counter("upkeepFailures");
      filesRewritten = metrics.counter("filesRewritten");
      snapshotsExpired = metrics.counter("snapshotsExpired");
      orphansDeleted = metrics.counter("orphansDeleted");
    }

    @Override
    public void next() throws InterruptedException {
      try {
        host.inTurn(() -> maintenance().round(effort, this::done));
      } catch (RuntimeException e) {
        if (effort == Effort.THOROUGH || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        LOG.warn("A round of maintenance failed", e);
        failures.inc();
        host.failed(e);
      }
      rounds.inc();
    }

    @Override
    public void close() {
      OpenCatalog last = catalog;
      catalog = null;
      maintenance = null;
      if (last != null) {
        last.close();
      }
    }

    private void done(Outcome outcome) {
      LOG.info("{}: {}", outcome.table(), outcome.text());
      switch (outcome.chore()) {
        case PURGE, COMPACT, TOMBSTONES -> filesRewritten.inc(outcome.count());
        case EXPIRE -> snapshotsExpired.inc(outcome.count());
        case ORPHANS -> orphansDeleted.inc(outcome.count());
        case MANIFESTS -> {}
      }
      host.done(outcome);
    }

    // Within a round, so that a catalog that is down costs only that round.
    private Maintainer maintenance() {
      Map<String, String> properties = connections.catalog();
      // A secret's file may have been replaced.
      if (maintenance == null || !properties.equals(openedWith)) {
        close();
        catalog = Catalogs.open(properties);
        openedWith = properties;
        maintenance =
            tables.open(
                catalog.catalog(),
                Path.of(scratch == null ? System.getProperty("java.io.tmpdir") : scratch));
      }
      return maintenance;
    }
  }
}
