package io.tidewater.cli.run;

import io.tidewater.cli.home.Home;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.SourceTopics;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.many.ManyTablesJob;
import io.tidewater.jobs.many.RouteOptions;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.streams.internal.routes.ManyTablesFlow;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The live job of many tables, with so little memory that its writers cut every few rows. */
public final class CrampedJob {
  private static final long WRITER_MEMORY = 1500;

  private CrampedJob() {}

  /** The file must name its brokers and its catalog. */
  public static void catchUp(Path file, List<String> topics, Path home) throws Exception {
    var set = (TableSet) PipelineDefinition.read(file, Map.of());
    var workspace = new Workspace(Home.open(home), "cramped");
    var options =
        new RouteOptions(
            RunOptions.OnMissing.STOP,
            new HashMap<>(new SourceTopics(set.common().kafka(), topics).committedEnds()),
            RunOptions.OpenWindows.KEEP,
            workspace.scratch().toString(),
            OnHarm.REFUSE);
    ManyTablesFlow usual = ManyTablesJob.live(set, Set.copyOf(topics), options).flow();
    var cramped =
        new ManyTablesFlow(
            usual.title(),
            usual.source(),
            usual.stops(),
            usual.marksCuts(),
            usual.branches(),
            WRITER_MEMORY);
    var submission = Submission.of(set.common(), JobRole.LIVE, new ManyTablesJob(cramped, false));
    try (EmbeddedJob job = EmbeddedJob.start(submission, workspace)) {
      job.result().get(2, TimeUnit.MINUTES).toJobExecutionResult(CrampedJob.class.getClassLoader());
    }
  }
}
