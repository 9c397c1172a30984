package io.tidewater.jobs.cluster;

import io.tidewater.jobs.background.BackgroundWork;
import io.tidewater.jobs.decoding.InferredColumns;
import io.tidewater.jobs.health.SideTopicWarnings;
import io.tidewater.jobs.health.StreamWatch;
import io.tidewater.jobs.health.TableWatch;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.launch.SourceTopics;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions.OpenWindows;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "The live job.")
final class ClusterRunCommand implements ClusterCommand {
  @Mixin private ReadOptions reading;

  @Option(
      names = "--from-table",
      description = "Insist on resuming from the table, with no savepoint.")
  private boolean fromTable;

  @Option(names = "--from-savepoint", paramLabel = "PATH", description = "Restore this savepoint.")
  private @Nullable String savepoint;

  @Option(
      names = "--drain",
      description = "Run until caught up, and then close a rollup's open windows.")
  private boolean drain;

  @Option(names = "--no-maintain", description = "Leave upkeep to a separate `maintain`.")
  private boolean noMaintain;

  @Option(
      names = "--no-repair",
      description =
          "No repair job runs, so refuse to start if held events await one. Also set by TIDEWATER_NO_REPAIR=true.")
  private boolean noRepair;

  @Override
  public void submitTo(Cluster cluster) throws Exception {
    if (drain) {
      reading.finishWhenCaughtUp();
    }
    Pipeline pipeline = reading.pipeline(cluster, ClusterRunCommand::columnsInTopics);
    Configuration settings = reading.applyTo(cluster.settings(pipeline));
    if (savepoint != null) {
      settings.set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    }
    if (fromTable && settings.contains(StateRecoveryOptions.SAVEPOINT_PATH)) {
      throw new Refusal("Give a savepoint or --from-table, not both.");
    }
    FlinkJob job =
        cluster.prepare(
            () -> {
              Cluster.requireStateToFit(pipeline, TableProgress.LIVE, settings);
              if (noRepair || Boolean.parseBoolean(System.getenv("TIDEWATER_NO_REPAIR"))) {
                requireNothingHeld(pipeline);
              }
              return Jobs.live(
                  pipeline,
                  reading.options(
                      topicsOf(pipeline), drain ? OpenWindows.DRAIN : OpenWindows.KEEP));
            });
    cluster
        .prepare(() -> SideTopicWarnings.of(pipeline))
        .forEach(warning -> cluster.note("Warning: " + warning));
    Map<String, BackgroundWork> beside = new LinkedHashMap<>();
    beside.put("Stream metrics", new StreamWatch(pipeline));
    beside.put("Table metrics", new TableWatch(pipeline));
    if (!noMaintain) {
      beside.put(
          "Upkeep",
          Jobs.upkeep(pipeline, new MaintainOptions(Effort.STEADY, reading.indexDirectory())));
    }
    cluster.run(job, settings, beside);
  }

  /** Events that an earlier file had held would otherwise never reach the table. */
  private static void requireNothingHeld(Pipeline pipeline) {
    String remedy = "Run `repair` beside this job; with the chart, set repair.enabled to true.";
    if (pipeline.late().policy() == Pipeline.Late.Policy.HOLD) {
      throw new Refusal("The pipeline holds late events, and no repair job runs. " + remedy);
    }
    try (OpenCatalog open = Catalogs.open(pipeline.catalog())) {
      long held = PipelineProgress.read(pipeline, open.catalog()).staged().heldEvents();
      if (held > 0) {
        throw new Refusal(
            "Late events that were held earlier await repair (%d), and no repair job runs. %s"
                .formatted(held, remedy));
      }
    }
  }

  private static SourceTopics topicsOf(Pipeline pipeline) {
    SourceTopics topics = new SourceTopics(pipeline.kafka(), pipeline.source().topics());
    List<String> missing = topics.missing();
    if (!missing.isEmpty()) {
      throw new Refusal("Topic %s does not exist on %s.".formatted(missing.get(0), topics.kafka()));
    }
    return topics;
  }

  private static Optional<List<Column>> columnsInTopics(Pipeline pipeline) throws IOException {
    topicsOf(pipeline);
    try {
      return InferredColumns.inTopics(pipeline);
    } catch (UnavailableException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }
}
