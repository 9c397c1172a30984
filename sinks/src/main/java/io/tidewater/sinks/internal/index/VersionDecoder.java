package io.tidewater.sinks.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.internal.Layout;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/** Reads back the text, integers and timestamps in what a {@link KeyEncoder} made of a version. */
final class VersionDecoder {
  private static final int ZERO = 0x80;

  private final List<NestedField> columns;

  VersionDecoder(Layout layout) {
    Schema identity = layout.identity();
    this.columns =
        layout.orderBy().stream()
            .map(name -> identity.columns().get(Layout.position(identity, name)))
            .toList();
  }

  /** A version that was stored with fewer columns lacks the last ones. */
  Map<String, Object> decode(byte[] version) {
    Map<String, Object> values = new HashMap<>();
    ByteBuffer in = ByteBuffer.wrap(version);
    for (int i = 0; i < columns.size() && in.hasRemaining(); i++) {
      NestedField column = columns.get(i);
      if (version[in.position()] == 0) {
        in.get();
        continue;
      }
      switch (column.type().typeId()) {
        case STRING -> values.put(column.name(), text(in));
        case UUID, FIXED, BINARY -> text(in);
        case TIMESTAMP, TIMESTAMP_NANO -> {
          values.put(column.name(), number(in));
          number(in);
        }
        case DECIMAL -> {
          number(in);
          number(in);
        }
        case FLOAT, DOUBLE -> number(in);
        default -> values.put(column.name(), number(in));
      }
    }
    return values;
  }

  private static long number(ByteBuffer in) {
    int head = Byte.toUnsignedInt(in.get());
    long value = head < ZERO ? -1 : 0;
    for (int left = head < ZERO ? ZERO - 1 - head : head - ZERO; left > 0; left--) {
      value = value << Byte.SIZE | Byte.toUnsignedInt(in.get());
    }
    return value;
  }

  private static String text(ByteBuffer in) {
    in.get();
    byte[] bytes = new byte[in.remaining()];
    int length = 0;
    // A zero is followed by another at the end, and else by its escape.
    for (byte next = in.get(); next != 0 || in.get() != 0; next = in.get()) {
      bytes[length++] = next;
    }
    return new String(bytes, 0, length, UTF_8);
  }
}
