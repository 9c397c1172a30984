package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "maintain",
    description = "Compacts the tables, expires old snapshots and deletes orphan files.")
final class ClusterMaintainCommand implements ClusterCommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path path;

  @Option(names = "--once", description = "Do one thorough round, and finish.")
  private boolean once;

  @Mixin private IndexDirectoryOption index;

  @Override
  public void submitTo(ClusterEnvironment cluster) throws Exception {
    ClusterDefinition open = cluster.read(path, JobRole.MAINTAIN);
    var options = new MaintainOptions(once ? Effort.THOROUGH : Effort.STEADY, index.directory());
    cluster.run(open.ask(cluster, () -> open.prepareMaintenance(options)));
  }
}
