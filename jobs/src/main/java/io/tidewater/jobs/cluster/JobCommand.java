package io.tidewater.jobs.cluster;

/** What the jar's arguments ask for. */
interface JobCommand {
  void submitTo(Cluster cluster) throws Exception;
}
