package io.tidewater.streams.internal.flow;

import io.tidewater.operators.source.Reading;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Where a job's records come from, already decoded. */
@FunctionalInterface
public interface ReadingSource {
  /** Adds it to a job, as an operator with this uid. */
  DataStream<Reading> addTo(StreamExecutionEnvironment environment, String uid);
}
