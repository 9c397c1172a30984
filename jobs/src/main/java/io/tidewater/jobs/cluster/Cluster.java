package io.tidewater.jobs.cluster;

import io.tidewater.jobs.background.BackgroundWork;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.savepoint.SavedState;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.jobs.wiring.FlinkSettings;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.highavailability.FileSystemJobResultStore;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Flink cluster that this program was started for: by its client, or in its JobManager. */
final class Cluster {
  private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);

  private static final Duration BETWEEN_TRIES = Duration.ofSeconds(5);

  private final Configuration given =
      Configuration.fromMap(
          StreamExecutionEnvironment.getExecutionEnvironment().getConfiguration().toMap());

  /** Work that needs the broker or the catalog. */
  interface Preparation<T> {
    T make() throws IOException;
  }

  boolean isInJobManager() {
    return "embedded".equals(given.get(DeploymentOptions.TARGET));
  }

  /**
   * Whether the cluster exists for this program alone. Nothing but the stack tells that from a REST
   * call.
   */
  boolean isApplication() {
    return isInJobManager() && !isCalledBy("DetachedApplicationRunner");
  }

  /** Whether this runs only so that Flink can show the job's plan. */
  boolean isPlanning() {
    return isCalledBy("PackagedProgramUtils");
  }

  private static boolean isCalledBy(String className) {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith("." + className)));
  }

  /**
   * Whether this JobManager's one job has ended already. Flink then still calls {@code main}, and
   * only ignores the job that it submits.
   */
  boolean hasEnded() throws IOException {
    String job = given.get(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID);
    return isApplication()
        && job != null
        && HighAvailabilityMode.isHighAvailabilityModeActivated(given)
        && FileSystemJobResultStore.fromConfiguration(given, Runnable::run)
            .hasJobResultEntryAsync(JobID.fromHexString(job))
            .join();
  }

  /** Tells whoever started this. */
  void note(String line) {
    LOG.info("{}", line);
    if (!isInJobManager()) {
      System.err.println(line);
    }
  }

  PipelineFile read(Path path) {
    PipelineFile file = PipelineFile.readForCluster(path);
    file.advice().forEach(advice -> note("Advice: " + advice));
    return file;
  }

  /**
   * An application waits out an outage: nobody would start it again, and Flink may have recovered
   * its job.
   */
  <T> T prepare(Preparation<T> preparation) throws IOException, InterruptedException {
    for (; ; pause()) {
      try {
        return preparation.make();
      } catch (RuntimeException e) {
        if (!isApplication() || Refusal.isOne(e)) {
          throw e;
        }
        LOG.warn("Could not prepare the job; trying again", e);
      }
    }
  }

  static void pause() throws InterruptedException {
    Thread.sleep(BETWEEN_TRIES.toMillis());
  }

  /** The options of the pipeline's live job. */
  Configuration settings(Pipeline pipeline) {
    return FlinkSettings.of(pipeline, given);
  }

  /** The options of another of its jobs. */
  Configuration settings(Pipeline pipeline, String job) {
    Configuration settings = settings(pipeline);
    return settings.set(PipelineOptions.NAME, settings.get(PipelineOptions.NAME) + " " + job);
  }

  /** Refuses the savepoint that these options name, if the job cannot go on from it. */
  static void requireStateToFit(Pipeline pipeline, String job, Configuration settings) {
    String savepoint = settings.get(StateRecoveryOptions.SAVEPOINT_PATH);
    if (savepoint != null) {
      try (OpenCatalog open = Catalogs.open(pipeline.connections().catalog())) {
        SavedState.requireToFit(savepoint, pipeline, job, open.catalog(), settings);
      }
    }
  }

  /** Returns as Flink's client is set to: once the job is submitted, or once it has ended. */
  void run(FlinkJob job, Configuration settings, Map<String, BackgroundWork> beside)
      throws Exception {
    environmentOf(job, settings, beside).execute(settings.get(PipelineOptions.NAME));
  }

  /**
   * Waits for the job's end, even where Flink's client is set not to, and says whether it finished.
   */
  boolean runToItsEnd(FlinkJob job, Configuration settings) throws Exception {
    if (isInJobManager() && !isApplication()) {
      throw new Refusal(
          "A job that is submitted over REST cannot be waited for, which --request needs. Use `flink run`, or application mode.");
    }
    JobClient client =
        environmentOf(job, settings, Map.of()).executeAsync(settings.get(PipelineOptions.NAME));
    try {
      client.getJobExecutionResult().get();
      return true;
    } catch (ExecutionException e) {
      if (!isApplication()) {
        throw e;
      }
      // Flink reports the job's end itself, and could take a failing program for its own crash.
      LOG.info("The job did not finish: {}", e.getMessage());
      return false;
    }
  }

  private static StreamExecutionEnvironment environmentOf(
      FlinkJob job, Configuration settings, Map<String, BackgroundWork> beside) {
    job.insistOn(settings);
    int parallelism = settings.get(CoreOptions.DEFAULT_PARALLELISM);
    int limit = settings.get(PipelineOptions.MAX_PARALLELISM);
    if (limit > 0 && parallelism > limit) {
      throw new Refusal(
          "The parallelism is %d, and the job's maximum is %d. Lower it; or raise pipeline.max-parallelism, and start without a savepoint."
              .formatted(parallelism, limit));
    }
    var environment = StreamExecutionEnvironment.getExecutionEnvironment(settings);
    var stream = job.addTo(environment);
    beside.forEach((name, work) -> work.addBeside(stream, name));
    return environment;
  }
}
