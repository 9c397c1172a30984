package io.tidewater.jobs.launch;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.wiring.TableJob;

/** What differs between launching the two jobs that read a side topic. */
public enum SideTopicJob {
  REPAIR(JobRole.REPAIR),
  REPLAY(JobRole.REPLAY);

  private final JobRole role;

  SideTopicJob(JobRole role) {
    this.role = role;
  }

  public JobRole role() {
    return role;
  }

  public String topicOf(PipelineSettings pipeline) {
    return this == REPAIR ? pipeline.repairTopic() : pipeline.deadLetterTopic();
  }

  /** The records of its topic that the table still lacks. */
  public long backlogIn(PipelineProgress progress) {
    PipelineProgress staged = progress.staged();
    return (this == REPAIR ? staged.ofRepair() : staged.ofReplay()).backlog();
  }

  public TableJob prepare(Pipeline pipeline, RunOptions options) {
    return this == REPAIR ? Jobs.repair(pipeline, options) : Jobs.replay(pipeline, options);
  }
}
