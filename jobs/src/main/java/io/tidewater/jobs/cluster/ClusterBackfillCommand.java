package io.tidewater.jobs.cluster;

import io.tidewater.jobs.backfill.Backfill;
import io.tidewater.jobs.backfill.TableSource;
import io.tidewater.jobs.bans.FormerNames;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.many.ConnectedTables;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "backfill", description = "Loads history that Kafka no longer has from a table.")
final class ClusterBackfillCommand extends IdempotentCommand<ClusterPipeline> {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path path;

  @Mixin private TableOption table;

  @Option(
      names = "--source-table",
      required = true,
      paramLabel = "NAME",
      description = "A table in the pipeline's catalog, with its namespace.")
  private String source;

  @Option(names = "--allow-repeats", description = Backfill.ALLOW_REPEATS)
  private boolean allowRepeats;

  @Option(names = "--force", description = Backfill.FORCE)
  private boolean force;

  @Override
  JobRole role() {
    return JobRole.BACKFILL;
  }

  @Override
  Path file() {
    return path;
  }

  @Override
  String arguments(PipelineSettings pipeline) {
    return source;
  }

  @Override
  ClusterPipeline choose(ClusterDefinition whole) throws IOException, InterruptedException {
    if (whole instanceof ConnectedTables tables) {
      FormerNames.carryBansOver(tables.set(), tables.catalog());
    }
    return whole.oneTable(table, TableLookup.Reach.BROKERS);
  }

  @Override
  void work(ClusterEnvironment cluster, ClusterPipeline open, Path scratch) throws IOException {
    Pipeline pipeline = open.pipeline();
    if (pipeline.source().brokers().isEmpty()) {
      throw new RefusedException(
          path + " has no source.brokers, which take a backfill's dead letters.");
    }
    Backfill.Repeats repeats = allowRepeats ? Backfill.Repeats.LOAD : Backfill.Repeats.REFUSE;
    cluster.result(
        Backfill.run(
                pipeline,
                TableSource.in(open.catalog(), source),
                repeats,
                OnHarm.of(force),
                scratch,
                cluster::note)
            .text());
  }
}
