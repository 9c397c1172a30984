package io.tidewater.jobs.cluster;

import io.tidewater.jobs.audit.Audit;
import io.tidewater.jobs.audit.AuditOptions;
import io.tidewater.jobs.audit.many.ManyTablesAudit;
import io.tidewater.jobs.audit.report.AuditReport;
import io.tidewater.jobs.audit.report.ViewReport;
import io.tidewater.jobs.audit.view.ViewAudit;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.many.TableOption;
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
        "Recomputes the table from Kafka, or a view from its inputs, lists the rows that differ, and fails if any do.")
final class ClusterAuditCommand extends OneOffCommand<ClusterDefinition> {
  @Mixin private AuditOptions options;
  @Mixin private TableOption table;

  @Override
  JobRole role() {
    return JobRole.AUDIT;
  }

  @Override
  Path file() {
    return options.file();
  }

  /** The audit of many tables follows the option itself. */
  @Override
  ClusterDefinition choose(ClusterDefinition whole) {
    return whole;
  }

  @Override
  boolean runsJobFor(ClusterDefinition whole) {
    return whole instanceof ClusterView;
  }

  /** Flink stores and shows a refusal's message, so it must hold none of the rows' values. */
  @Override
  void work(ClusterEnvironment cluster, ClusterDefinition open, Path scratch) throws Exception {
    if (open instanceof ClusterView view) {
      int limit = options.limit();
      table.requireToName(view.pipeline());
      ViewReport report = new ViewAudit(view).run(limit, cluster::runBatch);
      cluster.result(options.format(report));
      if (!report.isClean()) {
        throw new RefusedException(
            "The view differs from its query. The audit's report is on standard output.");
      }
    } else if (open instanceof ClusterTables tables) {
      if (!new ManyTablesAudit(tables, options, scratch, cluster::result).run(table)) {
        throw new RefusedException(
            "A table differs from Kafka, is stopped or is missing. The audit's report is on standard output.");
      }
    } else if (!isClean(cluster, (ClusterPipeline) open, scratch)) {
      throw new RefusedException(
          "The table differs from Kafka. The audit's report is on standard output.");
    }
  }

  private boolean isClean(ClusterEnvironment cluster, ClusterPipeline open, Path scratch)
      throws IOException, InterruptedException {
    int limit = options.limit();
    table.requireToName(open.pipeline());
    KafkaAccess kafka = open.kafka();
    open.requireTableToFit();
    AuditReport report = Audit.run(open.progress(), open.catalog(), kafka, scratch, limit);
    cluster.result(options.format(report));
    return report.isClean();
  }
}
