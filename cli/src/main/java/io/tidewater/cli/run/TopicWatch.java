package io.tidewater.cli.run;

import io.tidewater.cli.terminal.Terminal;
import io.tidewater.operators.source.TopicSource;

/** Watches a job that reads Kafka. */
final class TopicWatch implements InputWatch {
  private final EmbeddedJob job;
  private final ProgressLines progress;

  TopicWatch(EmbeddedJob job, Terminal terminal) {
    this.job = job;
    this.progress = new ProgressLines(job.gauges(), job.parallelism(), terminal);
  }

  @Override
  public boolean isCaughtUp() {
    return job.gauges().values("", TopicSource.BEHIND_METRIC).filter(behind -> behind == 0).count()
        == job.parallelism();
  }

  @Override
  public void attend(boolean isRunning) {
    progress.showIfDue();
  }
}
