package io.tidewater.cli.soak;

/** What must level off, and how many times its second quarter's median the last's may be. */
enum Figure {
  COMMIT_MILLIS(1.5),
  HEAP_KB(1.2),
  INDEX_KB(1.5),
  DATA_FILES(1.5),
  DELETE_FILES(1.5),
  TOMBSTONE_FILES(1.5),
  MANIFESTS(1.5),
  SNAPSHOTS(1.5),
  METADATA_FILE_KB(1.5),
  METADATA_FOLDERS_KB(1.5),
  STORED_FILES(1.5),
  /**
   * The metadata files of commits that lost a race. They are orphans, and a soak is shorter than
   * the least orphan age, so they may grow in step with the commits.
   */
  LOST_RACES_KB(4);

  final double allowedGrowth;

  Figure(double allowedGrowth) {
    this.allowedGrowth = allowedGrowth;
  }
}
