package io.tidewater.jobs.table;

/** Whether a rollup's table may take an aggregate whose name it knows with another meaning. */
public enum Redefinition {
  REFUSED,
  /** For a caller that then restates the windows. */
  ACCEPTED
}
