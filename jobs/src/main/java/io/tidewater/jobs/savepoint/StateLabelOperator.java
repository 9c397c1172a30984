package io.tidewater.jobs.savepoint;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.source.Reading;
import io.tidewater.streams.internal.flow.ReadingSource;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.iceberg.catalog.Catalog;

/** Gives a job its {@link StateLabelCoordinator}, which needs an operator to belong to. */
public record StateLabelOperator(Pipeline pipeline, String role, TableId table, TableId events) {
  static final String UID = "label";

  public static StateLabelOperator of(Pipeline pipeline, String role, Catalog catalog) {
    return new StateLabelOperator(
        pipeline,
        role,
        TableId.in(catalog, pipeline.target().table().name()),
        TableId.in(catalog, pipeline.target().rowsTable().name()));
  }

  StateLabel under(ReadableConfig flink) {
    return StateLabel.of(pipeline, role, table, events, flink);
  }

  /** The same source, followed by this operator. */
  public ReadingSource after(ReadingSource source) {
    return source.followedBy(this::addTo);
  }

  private DataStream<Reading> addTo(DataStream<Reading> readings) {
    StateLabel label = under(readings.getExecutionEnvironment().getConfiguration());
    return readings.transform("Label", readings.getType(), new Factory(label)).uid(UID);
  }

  private static final class Factory extends AbstractStreamOperatorFactory<Reading>
      implements OneInputStreamOperatorFactory<Reading, Reading>,
          CoordinatedOperatorFactory<Reading> {
    private static final long serialVersionUID = 1L;

    private final StateLabel label;

    Factory(StateLabel label) {
      this.label = label;
    }

    @Override
    public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID id) {
      return new StateLabelCoordinator.Maker(id, label);
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The signature is Flink's.
    public <T extends StreamOperator<Reading>> T createStreamOperator(
        StreamOperatorParameters<Reading> parameters) {
      // Only then does the task acknowledge checkpoints, without which Flink remembers each one.
      parameters
          .getOperatorEventDispatcher()
          .registerEventHandler(parameters.getStreamConfig().getOperatorID(), event -> {});
      return (T) new PassOn(parameters);
    }

    @Override
    public Class<PassOn> getStreamOperatorClass(ClassLoader loader) {
      return PassOn.class;
    }
  }

  private static final class PassOn extends AbstractStreamOperator<Reading>
      implements OneInputStreamOperator<Reading, Reading> {
    private static final long serialVersionUID = 1L;

    PassOn(StreamOperatorParameters<Reading> parameters) {
      super(parameters);
    }

    @Override
    public void processElement(StreamRecord<Reading> element) {
      output.collect(element);
    }
  }
}
