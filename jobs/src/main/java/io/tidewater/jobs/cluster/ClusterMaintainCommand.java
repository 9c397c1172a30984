package io.tidewater.jobs.cluster;

import io.tidewater.jobs.decoding.InferredColumns;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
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

  @Option(
      names = "--index-directory",
      paramLabel = "DIR",
      description =
          "Local disk on the TaskManager for sorting rows. Default: the temporary directory.")
  private @Nullable Path scratch;

  @Override
  public void submitTo(Cluster cluster) throws Exception {
    PipelineFile file = cluster.read(path);
    var options = new MaintainOptions(once ? Effort.THOROUGH : Effort.STEADY, scratch);
    FlinkJob job = cluster.prepare(() -> Jobs.maintain(InferredColumns.fromTable(file), options));
    cluster.run(job, cluster.settings(file.pipeline(), "maintain"), Map.of());
  }
}
