package io.tidewater.jobs.cluster;

/** What the jar's arguments ask for. */
interface ClusterCommand {
  void submitTo(ClusterEnvironment cluster) throws Exception;
}
