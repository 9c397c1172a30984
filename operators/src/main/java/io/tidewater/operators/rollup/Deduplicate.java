package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.internal.Micros;
import io.tidewater.operators.source.Lateness;
import io.tidewater.operators.source.Reading;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Lets the first copy of an event through. The last copy is the one that should count, so a later
 * copy that differs goes to a side output, and the repair job recomputes its windows.
 */
final class Deduplicate extends KeyedProcessFunction<String, Reading, Reading> {
  private static final long serialVersionUID = 1L;

  static final class ById implements KeySelector<Reading, String> {
    private static final long serialVersionUID = 1L;
    private final Rollup rollup;
    private transient @Nullable EventIdentity identity;

    ById(Rollup rollup) {
      this.rollup = rollup;
    }

    @Override
    public String getKey(Reading reading) {
      if (identity == null) {
        identity = new EventIdentity(rollup);
      }
      return identity.of(((Reading.Row) reading).row());
    }
  }

  private final Rollup rollup;
  private final OutputTag<Reading> differing;
  private transient @Nullable EventIdentity identity;
  private transient @Nullable ValueState<String> first;

  Deduplicate(Rollup rollup, OutputTag<Reading> differing) {
    this.rollup = rollup;
    this.differing = differing;
  }

  @Override
  public void open(OpenContext context) {
    identity = new EventIdentity(rollup);
    first =
        getRuntimeContext()
            .getState(new ValueStateDescriptor<>("first-copy-v1", StringSerializer.INSTANCE));
  }

  @Override
  public void processElement(Reading reading, Context context, Collector<Reading> out)
      throws Exception {
    Reading.Row event = (Reading.Row) reading;
    EventIdentity events = Objects.requireNonNull(identity);
    if (events.isUnique(event.row())) {
      out.collect(event);
      return;
    }
    ValueState<String> state = Objects.requireNonNull(first);
    String content = events.contentOf(event.row());
    String seen = state.value();
    if (seen == null) {
      state.update(content);
      context.timerService().registerEventTimeTimer(Micros.timerFor(events.forgetAt(event.row())));
      out.collect(event);
    } else if (!seen.equals(content) && event.source().value() != null) {
      // One without its bytes is from the events table, and was sent aside when it first came.
      context.output(
          differing,
          event.judged(Lateness.TO_RECOMPUTE, Micros.ceilToMillis(events.forgetAt(event.row()))));
    }
  }

  @Override
  public void onTimer(long timer, OnTimerContext context, Collector<Reading> out) {
    Objects.requireNonNull(first).clear();
  }
}
