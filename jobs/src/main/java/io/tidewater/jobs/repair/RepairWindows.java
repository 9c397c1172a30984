package io.tidewater.jobs.repair;

import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Runs {@link RepairRounds} in a job of their own, and keeps their place in Flink's state. */
final class RepairWindows extends AbstractStreamOperator<Change>
    implements OneInputStreamOperator<Reading, Change> {
  private static final long serialVersionUID = 1L;

  private final RepairRounds rounds;
  private transient @Nullable ListState<Tuple2<Long, String>> position;
  private transient @Nullable ListState<Tuple3<Long, String, Long>> unseen;
  private boolean finished;

  RepairWindows(RepairRounds rounds) {
    this.rounds = rounds;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    var store = context.getOperatorStateStore();
    position =
        store.getListState(
            new ListStateDescriptor<>(
                "position-v1", Types.<Tuple2<Long, String>>TUPLE(Types.LONG, Types.STRING)));
    unseen =
        store.getListState(
            new ListStateDescriptor<>(
                "unseen-v1",
                Types.<Tuple3<Long, String, Long>>TUPLE(Types.LONG, Types.STRING, Types.LONG)));
    rounds.start(position.get(), unseen.get());
  }

  @Override
  public void processElement(StreamRecord<Reading> element) {
    rounds.pass(element.getValue(), this::emit);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    if (!finished) {
      rounds.beforeBarrier(this::emit);
    }
  }

  @Override
  public void finish() {
    finished = true;
    rounds.beforeBarrier(this::emit);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    Objects.requireNonNull(position).update(List.of(rounds.position()));
    Objects.requireNonNull(unseen).update(rounds.unseen());
  }

  private void emit(Change change) {
    output.collect(new StreamRecord<>(change));
  }
}
