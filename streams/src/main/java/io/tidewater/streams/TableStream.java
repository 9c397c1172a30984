package io.tidewater.streams;

import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.TableSink;
import io.tidewater.streams.internal.flow.RowFlow;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Streams Kafka topics through your own functions into an Iceberg table, exactly once. Each
 * snapshot stores the offsets that its rows came from, so the job resumes from the table and needs
 * no Flink state.
 *
 * <pre>{@code
 * TableStream.builder(kafka, List.of("temperatures"), shape)
 *     .filter(row -> !row.getString("sensor").startsWith("test-"))
 *     .map("fahrenheit", DOUBLE, row -> row.getDouble("celsius") * 9 / 5 + 32)
 *     .into(catalogProperties, "lab.temperatures")
 *     .addTo(environment);
 * }</pre>
 *
 * <p>If the shape has a key, the table keeps each key's newest row. Otherwise rows are appended.
 * Every record is counted once, as accepted, dead or ignored: see {@link
 * io.tidewater.streams.progress.Counts}.
 */
public final class TableStream {
  private final RowFlow flow;
  private final TableSink table;

  TableStream(RowFlow flow, TableSink table) {
    this.flow = flow;
    this.table = table;
  }

  /**
   * Starts on a stream of these topics, whose records are decoded into rows of this shape.
   *
   * @throws IllegalArgumentException if the shape is of a change log, a history or private fields,
   *     which need a pipeline file
   */
  public static TableStreamBuilder builder(KafkaAccess kafka, List<String> topics, RowShape shape) {
    return new TableStreamBuilder(kafka, topics, shape);
  }

  /**
   * Adds the stream to a job, which may have streams into other tables too.
   *
   * @throws IllegalStateException unless checkpoints are on, aligned and exactly-once
   */
  public void addTo(StreamExecutionEnvironment environment) {
    flow.write(flow.read(environment), table);
  }
}
