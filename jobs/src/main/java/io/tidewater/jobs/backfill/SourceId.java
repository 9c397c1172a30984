package io.tidewater.jobs.backfill;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Names a source by what it holds. Rows store the name, so the way that it is made must not change.
 */
public final class SourceId {
  private static final int BYTES = 8;

  private final MessageDigest digest;

  /** Starts with nothing. */
  public SourceId() {
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Adds the next part. */
  public SourceId add(byte @Nullable [] part) {
    digest.update(
        ByteBuffer.allocate(Integer.BYTES).putInt(part == null ? -1 : part.length).array());
    if (part != null) {
      digest.update(part);
    }
    return this;
  }

  /** The name. */
  public String finish() {
    return HexFormat.of().formatHex(digest.digest(), 0, BYTES);
  }
}
