package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobLauncher;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.pipeline.yaml.ViewFile;
import io.tidewater.jobs.view.ConnectedView;
import io.tidewater.jobs.view.ViewLauncher;
import io.tidewater.operators.kafka.KafkaAccess;
import java.util.List;
import org.apache.iceberg.catalog.Catalog;

/** A view on a cluster. It has a live job, a maintain job and an audit, and no topics. */
record ClusterView(ViewFile file, ClusterAccess access)
    implements ClusterDefinition, ConnectedView {
  @Override
  public ViewPipeline pipeline() {
    return file.pipeline();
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
    throw new RefusedException("A view reads tables and not Kafka.");
  }

  @Override
  public JobLauncher launcherOn(JobHost host) {
    return new ViewLauncher(this, host);
  }

  @Override
  public Submission prepareMaintenance(MaintainOptions options) throws InterruptedException {
    return ViewLauncher.prepareMaintenance(this, options);
  }

  @Override
  public boolean holdsLateEvents() {
    return false;
  }

  @Override
  public List<ConnectedPipeline> tables() {
    return List.of();
  }

  @Override
  public List<String> requestTables() {
    return List.of();
  }

  @Override
  public ClusterDefinition narrowedBy(TableOption table, Reach reach) {
    return this;
  }

  @Override
  public ClusterPipeline oneTable(TableOption table, Reach reach) {
    throw new RefusedException("This job is for a table that is written from Kafka, not a view.");
  }

  @Override
  public ClusterDefinition serving(TableOption table) {
    return this;
  }

  @Override
  public void close() {
    access.close();
  }
}
