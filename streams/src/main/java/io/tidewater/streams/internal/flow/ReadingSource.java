package io.tidewater.streams.internal.flow;

import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.TopicSource;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Where a job's records come from, already decoded. */
@FunctionalInterface
public interface ReadingSource {
  /** Adds it to a job, as an operator with this uid. */
  DataStream<Reading> addTo(StreamExecutionEnvironment environment, String uid);

  /** The Kafka source that this is, or begins with. */
  default Optional<TopicSource> inKafka() {
    return Optional.empty();
  }

  /** The same, with an operator after it that changes no reading. */
  default ReadingSource followedBy(UnaryOperator<DataStream<Reading>> operator) {
    return of((environment, uid) -> operator.apply(addTo(environment, uid)), inKafka());
  }

  static ReadingSource of(TopicSource source) {
    return of(source::addTo, Optional.of(source));
  }

  private static ReadingSource of(ReadingSource wiring, Optional<TopicSource> inKafka) {
    return new ReadingSource() {
      @Override
      public DataStream<Reading> addTo(StreamExecutionEnvironment environment, String uid) {
        return wiring.addTo(environment, uid);
      }

      @Override
      public Optional<TopicSource> inKafka() {
        return inKafka;
      }
    };
  }
}
