package io.tidewater.jobs.launch;

import io.tidewater.jobs.pipeline.RunOptions.AtPause;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Where a pipeline's jobs run: on Flink embedded in the command, or on a cluster. This is all that
 * differs between the two; {@link Launcher} does the rest.
 */
public interface JobHost {
  /** What a job may lack when it is to start. */
  enum Prerequisite {
    /** The source topics. */
    TOPICS,
    /** A record to take the columns from, for a file that has none. */
    FIRST_RECORD,
    /** An answer from the schema registry, which has the columns of that record. */
    SCHEMA_REGISTRY,
    /** The table to take the columns from, which only the live job creates. */
    TABLE
  }

  /** Work that needs the brokers or the catalog, and has a result. */
  interface Query<T> {
    T ask() throws IOException, InterruptedException;
  }

  /** The same, without a result. */
  interface Step {
    void take() throws IOException, InterruptedException;
  }

  /**
   * What the host gives a job.
   *
   * @param flinkOptions the host's options that affect which state the job can restore
   * @param scratch local disk for the job's tasks; null for their temporary directory
   * @param atPause whether a job that has caught up finishes, or waits for the host to stop it
   */
  record Placement(Configuration flinkOptions, @Nullable Path scratch, AtPause atPause) {}

  /** Tells whoever started the job. */
  void note(String line);

  /** Runs the query. A host that waits out outages retries it until it succeeds. */
  <T> T ask(Query<T> query) throws IOException, InterruptedException;

  /** Whether a job that lacks this waits for it. Otherwise it is refused. */
  boolean waitsFor(Prerequisite prerequisite);

  /** Waits a little before the next look. False if the user has asked to stop. */
  boolean pause() throws InterruptedException;

  /** Prepares the local disk and the Flink options for a job. */
  Placement place(JobRole role) throws IOException;

  /** The location of the checkpoint or savepoint that the live job is to restore. */
  Optional<String> stateToRestore(LiveOptions options) throws IOException;

  /**
   * The job's id, if the host may launch it again after a failure of its own. It then has recovered
   * the job from a newer checkpoint, and ignores what is submitted.
   */
  default Optional<String> recoverableJob() {
    return Optional.empty();
  }

  /** Reserves the repair job, if this host can run it next and knows that it is not running. */
  boolean tryClaimRepair();

  /** Starts the job, and returns when this host has no more to do with it. */
  LaunchResult run(Submission submission) throws Exception;

  /** Deals with a job that was to catch up, and has nothing to read. */
  LaunchResult skip(JobRole role, String reason) throws Exception;
}
