package io.tidewater.cli.run;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.JobStart;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.pipeline.ViewPipeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.LoggerFactory;

/** One job on a Flink cluster in this process. Closing it ends both, and keeps the checkpoints. */
public final class EmbeddedJob implements AutoCloseable {
  private static final long CLOSE_SECONDS = 15;

  private final MiniCluster cluster;
  private final Gauges gauges;
  private final JobID id;
  private final int parallelism;
  private final Path run;
  private CompletableFuture<JobResult> result = new CompletableFuture<>();

  private EmbeddedJob(Configuration settings, JobGraph graph, Path run) {
    this.run = run;
    this.id = graph.getJobID();
    this.parallelism = settings.get(CoreOptions.DEFAULT_PARALLELISM);
    this.gauges = Gauges.attachTo(settings);
    this.cluster = MiniClusterSettings.cluster(settings, parallelism);
  }

  /** Refuses a checkpoint or savepoint that the pipeline's live job cannot go on from. */
  public static void requireToFit(Path state, ConnectedPipeline open) throws InterruptedException {
    new JobStart(JobRole.LIVE, MiniClusterSettings.uri(state), null)
        .requireStateToFit(open, new Configuration());
  }

  /** Starts the cluster and submits the job. */
  public static EmbeddedJob start(Submission submission, Workspace workspace) throws Exception {
    Path run = workspace.newRun();
    Configuration settings = submission.settings(MiniClusterSettings.of(run, workspace.scratch()));

    StreamExecutionEnvironment environment = new StreamExecutionEnvironment(settings);
    submission.job().addTo(environment);
    JobGraph graph = environment.getStreamGraph().getJobGraph();
    if (submission.pipeline() instanceof ViewPipeline) {
      MiniClusterSettings.sizeMemoryForQuery(settings, graph);
    }
    MiniClusterSettings.sizeNetworkMemory(settings);
    // On a cluster, Flink's client does this.
    settings
        .getOptional(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID)
        .map(JobID::fromHexString)
        .ifPresent(graph::setJobID);
    String state = submission.start().state();
    if (state != null) {
      // Flink must not claim the state, whatever the file says for a cluster.
      graph.setSavepointRestoreSettings(
          SavepointRestoreSettings.forPath(state, submission.pipeline() instanceof ViewPipeline));
    }
    EmbeddedJob embedded = new EmbeddedJob(settings, graph, run);
    try {
      embedded.cluster.start();
      embedded.cluster.submitJob(graph).get();
      embedded.result = embedded.cluster.requestJobResult(embedded.id);
    } catch (Exception e) {
      embedded.close();
      throw e;
    }
    return embedded;
  }

  Gauges gauges() {
    return gauges;
  }

  int parallelism() {
    return parallelism;
  }

  /** Completes when the job has ended for good. */
  CompletableFuture<JobResult> result() {
    return result;
  }

  /**
   * What the job is doing.
   *
   * @param isRunning whether every task has finished starting
   * @param lastFailure why it last restarted
   */
  record Health(boolean isRunning, Optional<ErrorInfo> lastFailure) {}

  Health health() throws InterruptedException {
    AccessExecutionGraph graph;
    try {
      graph = cluster.getExecutionGraph(id).get();
    } catch (ExecutionException e) {
      throw CommandException.failed("The embedded Flink cluster does not answer.", e);
    }
    boolean isRunning = graph.getState() == JobStatus.RUNNING;
    for (var task : graph.getAllExecutionVertices()) {
      isRunning &= task.getExecutionState() == ExecutionState.RUNNING;
    }
    boolean goesOn =
        graph.getState() == JobStatus.RUNNING || graph.getState() == JobStatus.RESTARTING;
    return new Health(isRunning, Optional.ofNullable(goesOn ? graph.getFailureInfo() : null));
  }

  /**
   * Why its tasks failed. Flink leaves this out of a failure that comes while the job is stopping.
   */
  List<Throwable> taskFailures() throws InterruptedException {
    List<Throwable> failures = new ArrayList<>();
    try {
      for (var task : cluster.getExecutionGraph(id).get().getAllExecutionVertices()) {
        task.getFailureInfo().ifPresent(failure -> failures.add(failure.getException()));
      }
    } catch (ExecutionException e) {
      LoggerFactory.getLogger(EmbeddedJob.class).warn("The cluster does not answer", e);
    }
    return failures;
  }

  /** Takes a checkpoint now, whatever the interval. */
  CompletableFuture<String> checkpoint() {
    return cluster.triggerCheckpoint(id);
  }

  /** Commits what has been read and ends the job, leaving event time where it is. */
  CompletableFuture<String> stopWithSavepoint() {
    return cluster.stopWithSavepoint(
        id, MiniClusterSettings.uri(run), false, SavepointFormatType.NATIVE);
  }

  @Override
  public void close() {
    try (gauges) {
      cluster.closeAsync().get(CLOSE_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      LoggerFactory.getLogger(EmbeddedJob.class).warn("The cluster did not close", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
