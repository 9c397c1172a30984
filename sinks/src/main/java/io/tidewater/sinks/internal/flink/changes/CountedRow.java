package io.tidewater.sinks.internal.flink.changes;

import io.tidewater.sinks.internal.index.KeyHash;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.CopyableValue;
import org.jspecify.annotations.Nullable;

/**
 * A row that comes or goes, on its way to the task that adds up its key's. It writes itself, since
 * Flink would take a record apart by reflection. Its arrays are shared, not copied.
 */
public final class CountedRow implements CopyableValue<CountedRow> {
  private static final long serialVersionUID = 1L;
  private static final byte[] NONE = {};

  private int route;
  private long step;
  private byte[] key = NONE;
  private byte[] row = NONE;
  private int count;
  private boolean isNet;

  /** For Flink, which then has it {@link #read} itself. */
  public CountedRow() {}

  /** The key may be null. */
  public static CountedRow of(
      long step, byte @Nullable [] key, byte[] row, int count, boolean isNet) {
    CountedRow counted = new CountedRow();
    counted.route = routeOf(key == null ? row : key);
    counted.step = step;
    counted.key = key == null ? NONE : key;
    counted.row = row;
    counted.count = count;
    counted.isNet = isNet;
    return counted;
  }

  public static int routeOf(byte[] key) {
    return Long.hashCode(KeyHash.of(key));
  }

  /** The hash of the key, or else of the row. */
  public int route() {
    return route;
  }

  public long step() {
    return step;
  }

  /** Empty if the row has none. */
  public byte[] key() {
    return key;
  }

  public byte[] row() {
    return row;
  }

  public int count() {
    return count;
  }

  /** Whether nothing can cancel it, so that it need not wait. */
  public boolean isNet() {
    return isNet;
  }

  @Override
  public void write(DataOutputView out) throws IOException {
    out.writeInt(route);
    out.writeLong(step);
    out.writeInt(count);
    out.writeBoolean(isNet);
    BytePrimitiveArraySerializer.INSTANCE.serialize(key, out);
    BytePrimitiveArraySerializer.INSTANCE.serialize(row, out);
  }

  @Override
  public void read(DataInputView in) throws IOException {
    route = in.readInt();
    step = in.readLong();
    count = in.readInt();
    isNet = in.readBoolean();
    key = BytePrimitiveArraySerializer.INSTANCE.deserialize(in);
    row = BytePrimitiveArraySerializer.INSTANCE.deserialize(in);
  }

  @Override
  public int getBinaryLength() {
    return -1;
  }

  @Override
  public void copyTo(CountedRow target) {
    target.route = route;
    target.step = step;
    target.key = key;
    target.row = row;
    target.count = count;
    target.isNet = isNet;
  }

  @Override
  public CountedRow copy() {
    CountedRow copy = new CountedRow();
    copyTo(copy);
    return copy;
  }

  @Override
  public void copy(DataInputView in, DataOutputView out) throws IOException {
    CountedRow passing = new CountedRow();
    passing.read(in);
    passing.write(out);
  }
}
