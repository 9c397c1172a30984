package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobLauncher;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.many.ConnectedTables;
import io.tidewater.jobs.many.MaintenanceSetup;
import io.tidewater.jobs.many.ManyTablesLauncher;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;

/** A pipeline with many tables on a cluster. They share its connections. */
record ClusterTables(TableSet set, ClusterAccess access, Optional<TableRoute> only)
    implements ConnectedTables, ClusterDefinition {
  @Override
  public PipelineSettings settings() {
    return set.common();
  }

  @Override
  public Catalog catalog() {
    return access.catalog();
  }

  @Override
  public KafkaAccess kafka() {
    return access.kafka();
  }

  @Override
  public ClusterPipeline table(TableRoute route) {
    return new ClusterPipeline(set.fileOf(route), access);
  }

  @Override
  public JobLauncher launcherOn(JobHost host) {
    return new ManyTablesLauncher(this, host);
  }

  @Override
  public Submission prepareMaintenance(MaintainOptions options) throws InterruptedException {
    return MaintenanceSetup.prepareJob(this, options);
  }

  @Override
  public boolean holdsLateEvents() {
    return set.holdsLateEvents();
  }

  @Override
  public List<ConnectedPipeline> tables() throws InterruptedException {
    List<ConnectedPipeline> tables = new ArrayList<>();
    for (TableRoute route : existing()) {
      try {
        if (!route.topics().isEmpty()) {
          tables.add(table(route));
        }
      } catch (InvalidPipelineException stopsThatTable) {
        // Its route reports this.
      }
    }
    return tables;
  }

  @Override
  public List<String> requestTables() throws InterruptedException {
    return existing().stream()
        .map(set::tablesOf)
        .map(names -> names.get(names.size() - 1))
        .toList();
  }

  @Override
  public ClusterDefinition narrowedBy(TableOption table, Reach reach)
      throws IOException, InterruptedException {
    Optional<TableRoute> route = table.routeIn(new TableLookup(this, reach));
    return route.isPresent() ? table(route.get()) : this;
  }

  @Override
  public ClusterPipeline oneTable(TableOption table, Reach reach)
      throws IOException, InterruptedException {
    return table(table.oneRouteIn(new TableLookup(this, reach)));
  }

  @Override
  public ClusterDefinition serving(TableOption table) throws IOException, InterruptedException {
    return new ClusterTables(set, access, table.routeIn(new TableLookup(this, Reach.CATALOG)));
  }

  @Override
  public void close() {
    access.close();
  }
}
