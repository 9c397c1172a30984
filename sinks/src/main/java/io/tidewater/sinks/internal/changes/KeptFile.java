package io.tidewater.sinks.internal.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.roaringbitmap.RoaringBitmap;

/**
 * What the state says of a data file, besides its rows.
 *
 * @param columns those of the kept rows, as Iceberg's JSON
 * @param live the positions of the rows that have been emitted and not taken back
 */
public record KeptFile(String columns, RoaringBitmap live) {
  public static KeptFile of(byte[] bytes) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    byte[] columns = new byte[in.getInt()];
    RoaringBitmap live = new RoaringBitmap();
    live.deserialize(in.get(columns));
    return new KeptFile(new String(columns, UTF_8), live);
  }

  public byte[] bytes() {
    live.runOptimize();
    byte[] text = columns.getBytes(UTF_8);
    ByteBuffer out =
        ByteBuffer.allocate(Integer.BYTES + text.length + live.serializedSizeInBytes());
    live.serialize(out.putInt(text.length).put(text));
    return out.array();
  }
}
