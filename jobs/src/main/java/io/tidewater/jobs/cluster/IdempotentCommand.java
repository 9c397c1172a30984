package io.tidewater.jobs.cluster;

import io.tidewater.jobs.pipeline.PipelineSettings;
import java.util.function.Supplier;
import picocli.CommandLine.Mixin;

/** One-off work that changes the table, and so takes {@code --request} to be done only once. */
abstract class IdempotentCommand<T extends ClusterDefinition> extends OneOffCommand<T> {
  @Mixin private RequestOption request;

  /** What is asked for, as a text whose digest may be stored in the table. */
  abstract String arguments(PipelineSettings pipeline);

  /** Whether it changes nothing. A dry run ignores {@code --request}. */
  boolean isDryRun() {
    return false;
  }

  @Override
  final void connectAndWork(ClusterEnvironment cluster, T open) throws Exception {
    Supplier<String> arguments = () -> arguments(open.settings());
    if (isDryRun()) {
      super.connectAndWork(cluster, open);
    } else if (!request.isDone(cluster, open, arguments)) {
      super.connectAndWork(cluster, open);
      request.recordAsDone(cluster, open, arguments);
    }
  }
}
