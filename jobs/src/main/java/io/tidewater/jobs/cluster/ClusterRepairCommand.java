package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.launch.ReadOptions;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "repair", description = "Applies the late events in the repair topic to the table.")
final class ClusterRepairCommand implements ClusterCommand {
  @Mixin private ReadOptions reading;
  @Mixin private IndexDirectoryOption index;
  @Mixin private TableOption table;

  @Option(names = "--force", description = Jobs.FORCE_REPAIR)
  private boolean force;

  @Override
  public void submitTo(ClusterEnvironment cluster) throws Exception {
    ClusterDefinition whole = ClusterJobHost.read(cluster, reading, JobRole.REPAIR);
    ClusterDefinition open = whole.ask(cluster, () -> whole.serving(table));
    new ClusterJobHost(cluster, open, index).launcher().repair(reading, OnHarm.of(force));
  }
}
