package io.tidewater.jobs.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.launch.UserErrors;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.view.ViewRefusals;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.highavailability.FileSystemJobResultStore;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Flink cluster that this program was started for: by its client, or in its JobManager. */
final class ClusterEnvironment {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterEnvironment.class);

  private static final Duration BETWEEN_TRIES = Duration.ofSeconds(5);

  private final Configuration given =
      Configuration.fromMap(
          StreamExecutionEnvironment.getExecutionEnvironment().getConfiguration().toMap());

  boolean isInJobManager() {
    return "embedded".equals(given.get(DeploymentOptions.TARGET));
  }

  /**
   * Whether the cluster exists for this program alone. Only the call stack distinguishes that from
   * a REST submission.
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
    String job = recoverableJob().orElse(null);
    return job != null
        && FileSystemJobResultStore.fromConfiguration(given, Runnable::run)
            .hasJobResultEntryAsync(JobID.fromHexString(job))
            .join();
  }

  /** The id of this application's job, if each new JobManager calls {@code main} for it again. */
  Optional<String> recoverableJob() {
    return isApplication() && HighAvailabilityMode.isHighAvailabilityModeActivated(given)
        ? given.getOptional(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID)
        : Optional.empty();
  }

  /** The cluster's own Flink options. */
  Configuration options() {
    return given;
  }

  /** Tells whoever started this, without the credentials of any URL. */
  void note(String line) {
    String shown = UrlSecrets.hide(line);
    LOG.info("{}", shown);
    if (!isInJobManager()) {
      System.err.println(shown);
    }
  }

  /** Prints a result in UTF-8, as the command does, whatever the locale of Flink's process. */
  void result(String text) {
    System.out.writeBytes((text + "\n").getBytes(UTF_8));
    System.out.flush();
  }

  /** Refuses a file that has no job of this role. */
  ClusterDefinition read(Path path, JobRole role) {
    PipelineDefinition read = PipelineDefinition.readForCluster(path);
    read.advice().forEach(advice -> note("Advice: " + advice));
    if (read instanceof PipelineDefinition.View view) {
      if (role != JobRole.LIVE && role != JobRole.MAINTAIN && role != JobRole.AUDIT) {
        throw ViewRefusals.of(role.label());
      }
      return new ClusterView(view.file(), new ClusterAccess(path, view.file().pipeline()));
    }
    if (read instanceof TableSet set) {
      return new ClusterTables(set, new ClusterAccess(path, set.common()), Optional.empty());
    }
    PipelineFile file = ((PipelineDefinition.OneTable) read).file();
    return new ClusterPipeline(file, new ClusterAccess(path, file.pipeline()));
  }

  /**
   * An application waits out an outage: nobody would start it again, and Flink may have recovered
   * its job.
   */
  <T> T prepare(JobHost.Query<T> query) throws IOException, InterruptedException {
    for (; ; pause()) {
      try {
        return query.ask();
      } catch (RuntimeException e) {
        if (!isApplication() || UserErrors.needsTheUser(e)) {
          throw e;
        }
        LOG.warn("Could not prepare the job; trying again", e);
      }
    }
  }

  static void pause() throws InterruptedException {
    Thread.sleep(BETWEEN_TRIES.toMillis());
  }

  /** Returns as Flink's client is set to: once the job is submitted, or once it has ended. */
  void run(Submission submission) throws Exception {
    Configuration settings = submission.settings(given);
    environmentOf(submission, settings).execute(settings.get(PipelineOptions.NAME));
  }

  /**
   * Waits for the job's end, even where Flink's client is set not to, and says whether it finished.
   */
  boolean runToItsEnd(Submission submission) throws Exception {
    if (isInJobManager() && !isApplication()) {
      throw new RefusedException(
          "A job that is submitted over REST cannot be waited for, which --request needs. Use `flink run`, or application mode.");
    }
    Configuration settings = submission.settings(given);
    JobClient client =
        environmentOf(submission, settings).executeAsync(settings.get(PipelineOptions.NAME));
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

  /** Waits for a batch job's result, even where Flink's client is set not to. */
  JobExecutionResult runBatch(Submission batch) throws Exception {
    if (isInJobManager() && !isApplication()) {
      throw new RefusedException(
          "A job that is submitted over REST cannot be waited for, which its report needs. Use `flink run`, or application mode.");
    }
    Configuration settings = batch.settings(given);
    return environmentOf(batch, settings)
        .executeAsync(settings.get(PipelineOptions.NAME))
        .getJobExecutionResult()
        .get();
  }

  /** Flink takes an application without a job for a failure, so this gives it an empty one. */
  void finishWithoutJob(PipelineSettings pipeline, JobRole role) throws Exception {
    if (isInJobManager()) {
      run(Submission.of(pipeline, role, ClusterEnvironment::finishAtOnce));
    }
  }

  private static SingleOutputStreamOperator<?> finishAtOnce(
      StreamExecutionEnvironment environment) {
    environment.getCheckpointConfig().disableCheckpointing();
    return environment
        .fromSequence(1, 1)
        .setParallelism(1)
        .uid("once")
        .filter(number -> false)
        .setParallelism(1)
        .name("Done")
        .uid("done");
  }

  private static StreamExecutionEnvironment environmentOf(
      Submission submission, Configuration settings) {
    var environment = StreamExecutionEnvironment.getExecutionEnvironment(settings);
    submission.addWithBackgroundTasks(environment);
    return environment;
  }
}
