package io.tidewater.cli.audit;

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

/** Builds bytes that sort, unsigned, as a list of values does. A null is lowest. */
final class Sortable {
  private static final int PRESENT = 1;

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  static byte[] of(long number) {
    return new Sortable().number(number).toBytes();
  }

  Sortable columns(List<NestedField> columns, Cells row) {
    columns.forEach(column -> value(column.type(), row.get(column)));
    return this;
  }

  /** Takes the text that {@link Cells} has for a value. */
  Sortable value(Type type, @Nullable String text) {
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
        Instant instant = Cells.instant(text);
        yield number(instant.getEpochSecond()).number(instant.getNano());
      }
      default -> text(text);
    };
  }

  Sortable number(long number) {
    out.write(PRESENT);
    out.writeBytes(ByteBuffer.allocate(Long.BYTES).putLong(number ^ Long.MIN_VALUE).array());
    return this;
  }

  Sortable text(String text) {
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

  Sortable bytes(byte[] sortable) {
    out.writeBytes(sortable);
    return this;
  }

  byte[] toBytes() {
    return out.toByteArray();
  }
}
