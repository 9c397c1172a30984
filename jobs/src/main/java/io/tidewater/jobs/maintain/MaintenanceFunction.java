package io.tidewater.jobs.maintain;

import io.tidewater.jobs.background.BackgroundOperator;
import io.tidewater.jobs.background.BackgroundWork;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.jspecify.annotations.Nullable;

/** Does a round of upkeep for each number. Flink cancels it by interrupting the task. */
final class MaintenanceFunction extends RichMapFunction<Long, Long> {
  private static final long serialVersionUID = 1L;

  private final MaintenanceRounds work;
  private transient BackgroundWork.@Nullable Rounds rounds;

  MaintenanceFunction(MaintenanceRounds work) {
    this.work = work;
  }

  @Override
  public void open(OpenContext context) {
    // Credentials that this process lacks would fail every round, with only the log to tell.
    var unused = work.connections().catalog();
    rounds =
        work.open(getRuntimeContext().getMetricGroup().addGroup(BackgroundOperator.METRIC_GROUP));
  }

  @Override
  public Long map(Long round) throws InterruptedException {
    if (round > 1) {
      Thread.sleep(work.interval().toMillis());
    }
    Objects.requireNonNull(rounds).next();
    return round;
  }

  @Override
  public void close() {
    if (rounds != null) {
      rounds.close();
    }
  }
}
