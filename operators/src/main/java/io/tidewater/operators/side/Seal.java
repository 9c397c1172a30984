package io.tidewater.operators.side;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.KafkaRecord;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts the key, value and headers of a side topic's record with AES-GCM. Topics keep the
 * result, so its layout, which {@code docs/formats.md} describes, must never change.
 */
public final class Seal implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Has no secret, and so opens nothing. */
  public static final Seal NONE = new Seal(() -> "");

  static final String PREFIX = "sealed:";

  private static final String HMAC = "HmacSHA256";
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  private static final int CHECK_BYTES = 8;
  private static final int STAND_IN_BYTES = 16;
  private static final byte PLAIN = 0;
  private static final byte DEFLATED = 1;

  /** Ciphertext does not compress, and the source may have taken a large record only that way. */
  private static final int DEFLATE_FROM_BYTES = 8 << 10;

  private static final SecureRandom RANDOM = new SecureRandom();

  private final SerializableSupplier<String> secret;
  private transient volatile @Nullable Keys keys;

  private record Keys(SecretKeySpec ofContents, SecretKeySpec ofStandIns, String protection) {}

  /** Each process asks for the secret itself, so that it need not be in the job graph. */
  public Seal(SerializableSupplier<String> secret) {
    this.secret = secret;
  }

  /** Whether this process has a secret. */
  public boolean hasSecret() {
    return keys != null || !secret.get().isEmpty();
  }

  /** The sealed record. Its key is a keyed hash, so that a key's records stay in one partition. */
  public SideFormat.Stored close(SideFormat.Stored clear) {
    KafkaRecord source = clear.record().source();
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    try {
      byte[] contents = pack(source);
      Cipher cipher = cipher(Cipher.ENCRYPT_MODE, nonce, source);
      byte[] value = Arrays.copyOf(nonce, NONCE_BYTES + cipher.getOutputSize(contents.length));
      cipher.doFinal(contents, 0, contents.length, value, NONCE_BYTES);
      byte[] key = source.key();
      return clear
          .with(
              key == null ? null : Arrays.copyOf(hmac(keys().ofStandIns, key), STAND_IN_BYTES),
              value)
          .withHeaders(List.of())
          .protectedAs(keys().protection);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java runtime cannot encrypt with AES-GCM", e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The record in clear; itself if it is not sealed.
   *
   * @throws SealException if the secret is missing or another, or the record was altered
   */
  public SideFormat.Stored open(SideFormat.Stored stored) {
    if (!stored.isSealed()) {
      return stored;
    }
    KafkaRecord source = stored.record().source();
    byte[] value = source.value();
    if (value == null) {
      return stored.with(null, null).protectedAs("");
    }
    if (!hasSecret() || !keys().protection.equals(stored.protection())) {
      throw refusal(
          source,
          "is sealed, and TIDEWATER_SECRET is %s. Set it to the secret that the job had when it wrote the record. Nothing is lost"
              .formatted(hasSecret() ? "another secret" : "not set"));
    }
    try {
      byte[] contents =
          cipher(Cipher.DECRYPT_MODE, Arrays.copyOf(value, NONCE_BYTES), source)
              .doFinal(value, NONCE_BYTES, value.length - NONCE_BYTES);
      InputStream rest = new ByteArrayInputStream(contents, 1, contents.length - 1);
      try (var in =
          new DataInputStream(contents[0] == DEFLATED ? new InflaterInputStream(rest) : rest)) {
        SideFormat.Stored clear =
            stored.with(SideRecord.readBytes(in), SideRecord.readBytes(in)).protectedAs("");
        byte[] headers = in.readAllBytes();
        return headers.length == 0
            ? clear
            : clear.withHeaders(
                SideRecord.readHeaders(new DataInputStream(new ByteArrayInputStream(headers))));
      }
    } catch (GeneralSecurityException | IOException | RuntimeException e) {
      throw refusal(source, "was altered after it was sealed, and cannot be opened");
    }
  }

  private static byte[] pack(KafkaRecord source) throws IOException {
    byte[] value = source.value();
    long size = value == null ? 0 : value.length;
    for (Header header : source.headers()) {
      size += header.key().length() + (header.value() == null ? 0 : header.value().length);
    }
    boolean deflates = size >= DEFLATE_FROM_BYTES;
    var bytes = new ByteArrayOutputStream();
    bytes.write(deflates ? DEFLATED : PLAIN);
    try (var out = new DataOutputStream(deflates ? new DeflaterOutputStream(bytes) : bytes)) {
      SideRecord.writeBytes(source.key(), out);
      SideRecord.writeBytes(value, out);
      if (!source.headers().isEmpty()) {
        SideRecord.writeHeaders(source.headers(), out);
      }
    }
    return bytes.toByteArray();
  }

  private Cipher cipher(int mode, byte[] nonce, KafkaRecord source)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, keys().ofContents, new GCMParameterSpec(TAG_BITS, nonce));
    String place =
        source.topic() + "/" + source.partition() + "/" + source.offset() + "/" + source.epoch();
    cipher.updateAAD(place.getBytes(UTF_8));
    return cipher;
  }

  private Keys keys() {
    Keys known = keys;
    if (known == null) {
      // The secret is the message, not the key: otherwise a token of some text could be this key.
      var salt = new SecretKeySpec("tidewater.side-topics".getBytes(UTF_8), HMAC);
      var root = new SecretKeySpec(hmac(salt, secret.get().getBytes(UTF_8)), HMAC);
      known =
          new Keys(
              new SecretKeySpec(hmac(root, "contents".getBytes(UTF_8)), "AES"),
              new SecretKeySpec(hmac(root, "key".getBytes(UTF_8)), HMAC),
              PREFIX
                  + HexFormat.of().formatHex(hmac(root, "check".getBytes(UTF_8)), 0, CHECK_BYTES));
      keys = known;
    }
    return known;
  }

  private static byte[] hmac(SecretKeySpec key, byte[] message) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(key);
      return mac.doFinal(message);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java runtime cannot compute " + HMAC, e);
    }
  }

  private static SealException refusal(KafkaRecord source, String why) {
    return new SealException(
        "The side topic's copy of offset %s of %s-%s %s."
            .formatted(source.offset(), source.topic(), source.partition(), why));
  }
}
