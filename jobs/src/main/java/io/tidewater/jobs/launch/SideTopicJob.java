package io.tidewater.jobs.launch;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.wiring.TableJob;

/** What differs between launching the two jobs that read a side topic. */
enum SideTopicJob {
  REPAIR(JobRole.REPAIR),
  REPLAY(JobRole.REPLAY);

  private final JobRole role;

  SideTopicJob(JobRole role) {
    this.role = role;
  }

  JobRole role() {
    return role;
  }

  String topicOf(Pipeline pipeline) {
    return this == REPAIR ? pipeline.late().topic() : pipeline.deadLetterTopic();
  }

  /** The records of its topic that the table still lacks. */
  long backlogIn(PipelineProgress progress) {
    PipelineProgress staged = progress.staged();
    return (this == REPAIR ? staged.ofRepair() : staged.ofReplay()).backlog();
  }

  TableJob prepare(Pipeline pipeline, RunOptions options) {
    return this == REPAIR ? Jobs.repair(pipeline, options) : Jobs.replay(pipeline, options);
  }
}
