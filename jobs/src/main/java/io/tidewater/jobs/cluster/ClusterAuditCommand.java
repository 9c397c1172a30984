package io.tidewater.jobs.cluster;

import io.tidewater.jobs.audit.Audit;
import io.tidewater.jobs.audit.AuditOptions;
import io.tidewater.jobs.audit.report.AuditReport;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** It takes no request, because it must not change the table, and is harmless to repeat. */
@Command(
    name = "audit",
    description =
        "Recomputes the table from Kafka, lists the rows that differ, and fails if any do.")
final class ClusterAuditCommand extends OneOffCommand {
  @Mixin private AuditOptions options;

  @Override
  JobRole role() {
    return JobRole.AUDIT;
  }

  @Override
  Path file() {
    return options.file();
  }

  @Override
  void work(ClusterEnvironment cluster, ClusterPipeline open, Path scratch)
      throws IOException, InterruptedException {
    int limit = options.limit();
    KafkaAccess kafka = open.kafka();
    open.requireTableToFit();
    AuditReport report = Audit.run(open.progress(), open.catalog(), kafka, scratch, limit);
    cluster.result(options.format(report));
    if (!report.isClean()) {
      // Flink stores and shows this message, so it must hold none of the rows' values.
      throw new RefusedException(
          "The table differs from Kafka. The audit's report is on standard output.");
    }
  }
}
