package io.tidewater.sinks.internal.changes;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.roaringbitmap.RoaringBitmap;

/** Packs the rows of neighbouring positions together. A block has each one's end, and then them. */
public final class RowBlocks {
  private static final int ROWS = 32;
  private static final int HEADER = ROWS * Integer.BYTES;

  private static final byte[] NO_ROW = {};

  private RowBlocks() {}

  /** The blocks that had a row at the first positions, and have none at the second. */
  public static RoaringBitmap emptied(RoaringBitmap before, RoaringBitmap after) {
    RoaringBitmap emptied = new RoaringBitmap();
    RoaringBitmap.andNot(before, after).forEach((int position) -> emptied.add(position / ROWS));
    for (int number : emptied.toArray()) {
      if (after.intersects((long) number * ROWS, (number + 1L) * ROWS)) {
        emptied.remove(number);
      }
    }
    return emptied;
  }

  /** Takes finished blocks. */
  public interface Target {
    void put(int number, byte[] block);
  }

  /** Gives blocks back. */
  public interface Store {
    byte[] get(int number) throws Exception;
  }

  /** Takes rows in the order of their positions. */
  public static final class Writer {
    private final Target target;
    private final byte[][] rows = new byte[ROWS][];
    private int number = -1;
    private int bytes;

    public Writer(Target target) {
      this.target = target;
      Arrays.fill(rows, NO_ROW);
    }

    public void add(int position, byte[] row) {
      if (position / ROWS != number) {
        flush();
        number = position / ROWS;
      }
      rows[position % ROWS] = row;
      bytes = Math.addExact(bytes, row.length);
    }

    /** Call it after the last row. */
    public void flush() {
      if (number < 0) {
        return;
      }
      ByteBuffer block = ByteBuffer.allocate(HEADER + bytes).position(HEADER);
      for (int i = 0; i < ROWS; i++) {
        block.put(rows[i]).putInt(i * Integer.BYTES, block.position());
      }
      target.put(number, block.array());
      Arrays.fill(rows, NO_ROW);
      number = -1;
      bytes = 0;
    }
  }

  /** Fetches each block once, if it is asked in the order of positions. */
  public static final class Reader {
    private final Store store;
    private byte[] block = NO_ROW;
    private int number = -1;

    public Reader(Store store) {
      this.store = store;
    }

    public byte[] rowAt(int position) throws Exception {
      if (position / ROWS != number) {
        number = position / ROWS;
        block = store.get(number);
      }
      ByteBuffer ends = ByteBuffer.wrap(block);
      int at = position % ROWS * Integer.BYTES;
      return Arrays.copyOfRange(
          block, at == 0 ? HEADER : ends.getInt(at - Integer.BYTES), ends.getInt(at));
    }
  }
}
