package io.tidewater.jobs.audit.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a list of values as bytes whose unsigned order is that of the values. A null is lowest.
 */
public final class SortKey {
  private static final int PRESENT = 1;

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  public static byte[] of(long number) {
    return new SortKey().number(number).toBytes();
  }

  public SortKey columns(List<NestedField> columns, TextRow row) {
    columns.forEach(column -> value(column.type(), row.get(column)));
    return this;
  }

  /** Takes the text that {@link TextRow} has for a value. */
  public SortKey value(Type type, @Nullable String text) {
    if (text == null) {
      out.write(0);
      return this;
    }
    return switch (type.typeId()) {
      case INTEGER, LONG -> number(Long.parseLong(text));
      case DATE -> number(LocalDate.parse(text).toEpochDay());
      case FLOAT, DOUBLE -> {
        long bits = Double.doubleToLongBits(Double.parseDouble(text));
        yield number(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
      }
      case DECIMAL -> {
        BigInteger digits = new BigDecimal(text).unscaledValue();
        yield number(digits.shiftRight(Long.SIZE).longValue())
            .number(digits.longValue() ^ Long.MIN_VALUE);
      }
      case TIMESTAMP, TIMESTAMP_NANO -> {
        Instant instant = TextRow.instant(text);
        yield number(instant.getEpochSecond()).number(instant.getNano());
      }
      default -> text(text);
    };
  }

  public SortKey number(long number) {
    out.write(PRESENT);
    out.writeBytes(ByteBuffer.allocate(Long.BYTES).putLong(number ^ Long.MIN_VALUE).array());
    return this;
  }

  public SortKey text(String text) {
    out.write(PRESENT);
    for (byte next : text.getBytes(UTF_8)) {
      out.write(next);
      if (next == 0) {
        out.write(0xFF);
      }
    }
    out.write(0);
    out.write(0);
    return this;
  }

  public SortKey bytes(byte[] sortable) {
    out.writeBytes(sortable);
    return this;
  }

  public byte[] toBytes() {
    return out.toByteArray();
  }
}
