package io.tidewater.sinks.internal.flink.changes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidewater.sinks.internal.changes.InputStep;
import io.tidewater.sinks.internal.changes.NetChanges;
import io.tidewater.sinks.internal.settings.WriterLimits;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.jspecify.annotations.Nullable;

/** An operator that adds up the rows of each key. Its first input is keyed by their route. */
public abstract class KeyedSums<T> extends AbstractStreamOperator<T>
    implements TwoInputStreamOperator<CountedRow, InputStep, T> {
  private static final long serialVersionUID = 1L;
  private static final long MAX_BYTES = 64 << 20;
  private static final int HEAP_DIVISOR = 16;

  private final @Nullable String scratch;
  private final String countsName;
  private transient @Nullable MapState<String, Long> counts;

  /** The scratch directory is null for the machine's temporary one. */
  protected KeyedSums(@Nullable String scratch, String countsName) {
    this.scratch = scratch;
    this.countsName = countsName;
  }

  @Override
  public void open() throws Exception {
    counts = getRuntimeContext().getMapState(descriptor());
  }

  protected final NetChanges newSums() {
    int tasks =
        WriterLimits.writersInProcess(
            getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks());
    return new NetChanges(
        Path.of(scratch == null ? System.getProperty("java.io.tmpdir") : scratch),
        Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / HEAP_DIVISOR / tasks));
  }

  protected final void forgetCounts() throws Exception {
    getKeyedStateBackend()
        .applyToAllKeys(
            VoidNamespace.INSTANCE,
            VoidNamespaceSerializer.INSTANCE,
            descriptor(),
            (key, state) -> state.clear());
  }

  private MapStateDescriptor<String, Long> descriptor() {
    return new MapStateDescriptor<>(countsName, StringSerializer.INSTANCE, LongSerializer.INSTANCE);
  }

  /**
   * Changes how many rows have this key, and returns the new number. It is kept under the label.
   */
  protected final long count(byte[] key, byte[] label, long more) throws Exception {
    setCurrentKey(CountedRow.routeOf(key));
    MapState<String, Long> state = Objects.requireNonNull(counts);
    // An array would be compared by identity on the heap.
    String name = new String(label, ISO_8859_1);
    long count = Objects.requireNonNullElse(state.get(name), 0L) + more;
    if (count > 0) {
      state.put(name, count);
    } else {
      state.remove(name);
    }
    return count;
  }
}
