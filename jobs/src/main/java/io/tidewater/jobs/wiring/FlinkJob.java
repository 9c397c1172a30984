package io.tidewater.jobs.wiring;

import io.tidewater.jobs.background.BackgroundWork;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A job whose tables and topics are ready. Savepoints find its state by uid: never rename one. */
public interface FlinkJob {

  /**
   * Adds the job to an environment that has its {@link FlinkSettings}, and returns a stream for
   * {@link BackgroundWork} work to go beside.
   */
  SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment);

  /** Overrides the options that this job cannot run with. */
  default void insistOn(Configuration settings) {}
}
