package io.tidewater.jobs.launch;

import io.tidewater.streams.progress.ProgressKeys;

/** The jobs and one-off commands that work on a pipeline's tables. */
public enum JobRole {
  LIVE(ProgressKeys.LIVE),
  REPAIR(ProgressKeys.REPAIR),
  REPLAY(ProgressKeys.REPLAY),
  MAINTAIN("maintain"),
  ERASE("erase"),
  BACKFILL("backfill"),
  RESTATE("restate"),
  AUDIT("audit");

  private final String label;

  JobRole(String label) {
    this.label = label;
  }

  /** Its name in messages, and in tables and savepoints where it has one. */
  public String label() {
    return label;
  }

  /**
   * The name of this job of a pipeline: in Flink, and of its lock and folders under a home. No
   * pipeline's name has a space, so these never clash.
   */
  public String nameIn(String pipeline) {
    return this == LIVE ? pipeline : pipeline + " " + label;
  }
}
