package io.tidewater.sinks.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.internal.settings.SinkLayout;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/** Reads back the text, integers and timestamps in what a {@link KeyEncoder} made of a version. */
public final class VersionDecoder {
  private static final byte NULL = 0;
  private static final int ZERO = 0x80;

  private final List<NestedField> columns;

  VersionDecoder(SinkLayout layout) {
    this(layout.identity(), layout.orderBy());
  }

  public VersionDecoder(Schema identity, List<String> orderBy) {
    this.columns =
        orderBy.stream()
            .map(name -> identity.columns().get(SinkLayout.position(identity, name)))
            .toList();
  }

  /** A version that was stored with fewer columns lacks the last ones. */
  public Map<String, Object> decode(byte[] version) {
    Map<String, Object> values = new HashMap<>();
    int start = 0;
    for (int i = 0; i < columns.size() && start < version.length; i++) {
      NestedField column = columns.get(i);
      ByteBuffer in = ByteBuffer.wrap(version).position(start);
      if (version[start] != NULL) {
        switch (column.type().typeId()) {
          case STRING -> values.put(column.name(), text(in));
          case UUID, FIXED, BINARY, DECIMAL, FLOAT, DOUBLE -> {}
          default -> values.put(column.name(), number(in));
        }
      }
      start = end(column, version, start);
    }
    return values;
  }

  /** Marks these columns; it is empty unless the version has them all. */
  boolean[] maskOf(List<String> names) {
    List<String> all = columns.stream().map(NestedField::name).toList();
    if (names.isEmpty() || !all.containsAll(names)) {
      return new boolean[0];
    }
    boolean[] mask = new boolean[all.size()];
    names.forEach(name -> mask[all.indexOf(name)] = true);
    return mask;
  }

  /** Whether both are whole, and equal in the marked columns. False for an empty mask. */
  boolean agree(byte[] one, byte[] other, boolean[] mask) {
    int inOne = 0;
    int inOther = 0;
    for (int i = 0; i < mask.length; i++) {
      if (inOne == one.length || inOther == other.length) {
        return false;
      }
      int oneEnd = end(columns.get(i), one, inOne);
      int otherEnd = end(columns.get(i), other, inOther);
      if (mask[i] && !Arrays.equals(one, inOne, oneEnd, other, inOther, otherEnd)) {
        return false;
      }
      inOne = oneEnd;
      inOther = otherEnd;
    }
    return mask.length > 0;
  }

  private static int end(NestedField column, byte[] version, int start) {
    if (version[start] == NULL) {
      return start + 1;
    }
    return switch (column.type().typeId()) {
      case STRING, UUID, FIXED, BINARY -> endOfText(version, start);
      case TIMESTAMP, TIMESTAMP_NANO, DECIMAL -> endOfNumber(version, endOfNumber(version, start));
      default -> endOfNumber(version, start);
    };
  }

  private static int endOfNumber(byte[] version, int start) {
    return start + 1 + digits(Byte.toUnsignedInt(version[start]));
  }

  private static int endOfText(byte[] version, int start) {
    int at = start + 1;
    while (version[at] != 0 || version[at + 1] != 0) {
      at += version[at] == 0 ? 2 : 1;
    }
    return at + 2;
  }

  private static int digits(int head) {
    return head < ZERO ? ZERO - 1 - head : head - ZERO;
  }

  private static long number(ByteBuffer in) {
    int head = Byte.toUnsignedInt(in.get());
    long value = head < ZERO ? -1 : 0;
    for (int left = digits(head); left > 0; left--) {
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
