package io.tidewater.operators.format.internal.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * What a tokenized column holds: the HMAC-SHA256 of a value's UTF-8 text, in lower-case hex. An
 * instance serves one thread.
 */
public final class Tokens {
  private static final String ALGORITHM = "HmacSHA256";

  private final Mac mac;

  /**
   * Hashes with the secret's UTF-8 bytes as the key.
   *
   * @throws IllegalArgumentException if the secret is empty
   */
  public Tokens(String secret) {
    if (secret.isEmpty()) {
      throw new IllegalArgumentException("A tokenized column needs a secret");
    }
    try {
      this.mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java runtime cannot compute " + ALGORITHM, e);
    }
  }

  /** The token of a clear value. */
  public String of(String text) {
    return of(text.getBytes(UTF_8));
  }

  String of(byte[] utf8) {
    return HexFormat.of().formatHex(mac.doFinal(utf8));
  }
}
