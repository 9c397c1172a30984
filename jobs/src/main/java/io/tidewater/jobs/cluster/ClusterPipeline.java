package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobLauncher;
import io.tidewater.jobs.launch.Launcher;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.kafka.KafkaAccess;
import java.util.List;
import org.apache.iceberg.catalog.Catalog;

/** A pipeline with one table on a cluster, or one table of many. */
final class ClusterPipeline extends ConnectedPipeline implements ClusterDefinition {
  private final ClusterAccess access;

  ClusterPipeline(PipelineFile file, ClusterAccess access) {
    super(file);
    this.access = access;
  }

  @Override
  public PipelineSettings settings() {
    return pipeline();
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
  public JobLauncher launcherOn(JobHost host) {
    return new Launcher(this, host);
  }

  @Override
  public Submission prepareMaintenance(MaintainOptions options) throws InterruptedException {
    return Launcher.prepareMaintenance(this, options);
  }

  @Override
  public boolean holdsLateEvents() {
    return pipeline().late().policy() == Pipeline.Late.Policy.HOLD;
  }

  @Override
  public List<ConnectedPipeline> tables() {
    return List.of(this);
  }

  @Override
  public List<String> requestTables() {
    return List.of(pipeline().target().rowsTable().name());
  }

  @Override
  public ClusterDefinition narrowedBy(TableOption table, Reach reach) {
    return oneTable(table, reach);
  }

  @Override
  public ClusterPipeline oneTable(TableOption table, Reach reach) {
    table.requireToName(pipeline());
    return this;
  }

  @Override
  public ClusterDefinition serving(TableOption table) {
    return oneTable(table, Reach.CATALOG);
  }

  @Override
  public void close() {
    access.close();
  }
}
