package io.tidewater.jobs.cluster;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.restate.Restate;
import io.tidewater.jobs.restate.RestateOptions;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.catalog.Catalog;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "restate",
    description = "Recomputes a rollup's closed windows from its events table.")
final class ClusterRestateCommand extends OneOffCommand {
  @Mixin private RestateOptions options;

  @Override
  Path file() {
    return options.file();
  }

  @Override
  String arguments(Pipeline pipeline) {
    return options.range().from() + "/" + options.range().to();
  }

  @Override
  void work(Cluster cluster, Pipeline pipeline, Catalog catalog, Path scratch) throws IOException {
    Restate.Outcome outcome = Restate.run(pipeline, options.range(), options.onHarm(), scratch);
    System.out.println(outcome.text());
    if (outcome.refusal().isPresent()) {
      throw new Refusal(outcome.refusal().get());
    }
  }
}
