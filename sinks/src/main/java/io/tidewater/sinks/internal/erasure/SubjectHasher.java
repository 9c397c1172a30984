package io.tidewater.sinks.internal.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.internal.settings.ErasureSecret;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;

/** Hashes a subject. Tables store the result, so it must never change. For use by one thread. */
public final class SubjectHasher {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int BYTES = 16;

  // Sets these hashes apart from any other use of the same secret.
  private static final byte[] PURPOSE = "tidewater.erased\0".getBytes(UTF_8);

  private static final String MISFIT = "tidewater.misfit\0";

  private final Mac mac;

  public SubjectHasher(ErasureSecret secret) {
    try {
      mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret.text().getBytes(UTF_8), ALGORITHM));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Of one of Iceberg's internal values, in hexadecimal. Widening its column changes nothing. */
  public String hash(Object value) {
    mac.update(PURPOSE);
    return HexFormat.of().formatHex(mac.doFinal(bytes(value)), 0, BYTES);
  }

  /** Of a value that does not fit its column's type. It cannot be taken for one that does. */
  public String hashOfMisfit(String text) {
    return hash(MISFIT + text);
  }

  private static byte[] bytes(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.unscaledValue().toByteArray();
    }
    if (value instanceof Number number) {
      boolean isWhole = value instanceof Integer || value instanceof Long;
      return ByteBuffer.allocate(Long.BYTES)
          .putLong(isWhole ? number.longValue() : Double.doubleToLongBits(number.doubleValue()))
          .array();
    }
    if (value instanceof UUID uuid) {
      return UUIDUtil.convert(uuid);
    }
    if (value instanceof ByteBuffer buffer) {
      return ByteBuffers.toByteArray(buffer);
    }
    return value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8);
  }
}
