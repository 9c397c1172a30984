package io.tidewater.jobs.background;

import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.util.OutputTag;

/**
 * Work that a job does on the side, in rounds. It has one thread in one task, holds up no
 * checkpoint, and cannot fail the job.
 */
public interface BackgroundWork extends Serializable {
  /** The pause between rounds. */
  Duration interval();

  /** Registers its metrics. It must not wait for anything. */
  Rounds open(MetricGroup metrics);

  /** For the work's own thread, which is interrupted when the task ends. */
  interface Rounds extends AutoCloseable {
    /** Does a round. A failure is logged, and the next round comes as usual. */
    void next() throws InterruptedException;

    @Override
    void close();
  }

  /** Adds this to a job. It has no state, so savepoints restore with it and without it. */
  default void addBeside(SingleOutputStreamOperator<?> stream, String name) {
    stream
        .getSideOutput(new OutputTag<>(name, Types.INT))
        .transform(name, Types.INT, new BackgroundOperator(this))
        .uid("beside-" + name)
        .setParallelism(1)
        .setMaxParallelism(1)
        .startNewChain();
  }
}
