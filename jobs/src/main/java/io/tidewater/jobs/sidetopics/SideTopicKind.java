package io.tidewater.jobs.sidetopics;

/** Which of a pipeline's two side topics. */
public enum SideTopicKind {
  /** Its records may have any form. */
  DEAD_LETTERS,
  /** Its records have all decoded. */
  REPAIR
}
