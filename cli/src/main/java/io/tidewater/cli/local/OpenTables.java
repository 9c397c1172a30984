package io.tidewater.cli.local;

import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobLauncher;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.maintain.Maintainer;
import io.tidewater.jobs.many.ConnectedTables;
import io.tidewater.jobs.many.ManyTablesLauncher;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.streams.progress.Counts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.catalog.Catalog;

/** A command's pipeline with many tables, which share its connections. */
public final class OpenTables implements ConnectedTables, LocalPipeline {
  /** To see whether the catalog answers. A real table would let its trouble stop all others. */
  private static final String PROBE = "tidewater.probe";

  private final TableSet file;
  private final Invocation invocation;
  private final LocalConnections connections;
  private Optional<TableRoute> only = Optional.empty();

  public OpenTables(TableSet file, Invocation invocation) {
    String probe =
        file.fixedRoutes().stream()
            .map(
                route ->
                    route.table().substring(0, route.table().lastIndexOf('.')) + ".tidewater_probe")
            .findFirst()
            .orElse(PROBE);
    this.invocation = invocation;
    this.connections = new LocalConnections(file.common(), probe, invocation);
    this.file =
        connections.hasLocalCatalog() ? file.withCatalog(connections.catalogProperties()) : file;
  }

  @Override
  public TableSet set() {
    return file.withBrokers(connections.brokers());
  }

  @Override
  public Catalog catalog() throws InterruptedException {
    return connections.catalog();
  }

  @Override
  public KafkaAccess kafka() throws IOException, InterruptedException {
    return connections.kafka();
  }

  @Override
  public OpenPipeline table(TableRoute route) {
    return new OpenPipeline(set().fileOf(route), connections, invocation);
  }

  @Override
  public PipelineSettings settings() {
    return set().common();
  }

  @Override
  public LocalConnections connections() {
    return connections;
  }

  @Override
  public List<String> listedTopics() {
    return file.listedTopics();
  }

  @Override
  public Set<Pipeline.Format> formatsOf(String topic) {
    return file.formatsOf(topic);
  }

  @Override
  public JobLauncher launcherOn(JobHost host) {
    return new ManyTablesLauncher(this, host);
  }

  @Override
  public Maintainer maintainer(Path scratch) throws InterruptedException {
    return Maintainer.of(set()).open(catalog(), scratch);
  }

  @Override
  public String destination() {
    return only.map(route -> "table " + route.table()).orElse("its tables");
  }

  @Override
  public String summaryOf(JobRole role) throws InterruptedException {
    List<TableRoute> routes = existing();
    Map<String, Long> counts = new HashMap<>();
    for (TableRoute route : routes) {
      if (!route.topics().isEmpty()) {
        PipelineProgress progress;
        try {
          progress = table(route).progress().staged();
        } catch (TableConflictException reportedAsAStop) {
          continue;
        }
        Map<String, Long> own =
            role == JobRole.LIVE
                ? progress.live().counts()
                : (role == JobRole.REPAIR ? progress.ofRepair() : progress.ofReplay()).counts();
        own.forEach((name, count) -> counts.merge(name, count, Long::sum));
      }
    }
    return String.format(
        Locale.ROOT,
        "%,d table%s in all: %,d accepted, %,d held, %,d dead.",
        routes.size(),
        routes.size() == 1 ? " has" : "s have",
        counts.getOrDefault(Counts.ACCEPTED, 0L),
        counts.getOrDefault(Counts.HELD, 0L),
        counts.getOrDefault(Counts.DEAD, 0L));
  }

  @Override
  public Optional<TableRoute> only() {
    return only;
  }

  /** From now on it has only the table that the option names, if any. That one must exist. */
  void narrowTo(TableOption table) throws IOException, InterruptedException {
    only = table.routeIn(new TableLookup(this, TableLookup.Reach.CATALOG));
    if (only.isPresent()) {
      var unused = table(only.get()).existingTable();
    }
  }
}
