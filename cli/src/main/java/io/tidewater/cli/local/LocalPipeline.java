package io.tidewater.cli.local;

import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobLauncher;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.maintain.Maintainer;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** A command's pipeline, with one table, with many, or with a view. */
public sealed interface LocalPipeline permits OpenPipeline, OpenTables, OpenView {
  /** With the connections that have been resolved so far. */
  PipelineSettings settings();

  LocalConnections connections();

  /** The topics that the file lists; empty if it has a pattern instead. */
  List<String> listedTopics();

  /** The formats in which its tables read a topic; empty if none does. */
  Set<Pipeline.Format> formatsOf(String topic);

  JobLauncher launcherOn(JobHost host);

  /** Maintains all of its tables. */
  Maintainer maintainer(Path scratch) throws InterruptedException;

  /** What its jobs write, for a message. */
  String destination();

  /** Where a job that has ended has left its tables. */
  String summaryOf(JobRole role) throws InterruptedException;
}
