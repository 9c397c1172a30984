package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.restate.Restate;
import io.tidewater.jobs.restate.RestateOptions;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "restate",
    description = "Recomputes a rollup's closed windows from its events table.")
final class ClusterRestateCommand extends IdempotentCommand<ClusterPipeline> {
  @Mixin private RestateOptions options;
  @Mixin private TableOption table;

  @Override
  JobRole role() {
    return JobRole.RESTATE;
  }

  @Override
  Path file() {
    return options.file();
  }

  @Override
  String arguments(PipelineSettings pipeline) {
    return options.range().from() + "/" + options.range().to();
  }

  @Override
  ClusterPipeline choose(ClusterDefinition whole) throws IOException, InterruptedException {
    return whole.oneTable(table, TableLookup.Reach.CATALOG);
  }

  @Override
  void work(ClusterEnvironment cluster, ClusterPipeline open, Path scratch) throws IOException {
    Restate.Outcome outcome =
        Restate.run(open.pipeline(), options.range(), options.onHarm(), scratch);
    cluster.result(outcome.text());
    if (outcome.refusal().isPresent()) {
      throw new RefusedException(outcome.refusal().get());
    }
  }
}
