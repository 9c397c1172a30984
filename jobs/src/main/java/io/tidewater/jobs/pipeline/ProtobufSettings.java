package io.tidewater.jobs.pipeline;

import io.tidewater.operators.protobuf.ProtoFile;
import java.nio.charset.StandardCharsets;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What {@code source.protobuf} says.
 *
 * @param values null unless the values are bare Protobuf
 * @param keys null unless the keys are
 * @param follow null if the file does not say
 */
public record ProtobufSettings(
    @Nullable Bare values, @Nullable Bare keys, @Nullable Follow follow) {
  /** For a file without the block. */
  public static final ProtobufSettings NONE = new ProtobufSettings(null, null, null);

  /** A message of a file, by its full name. */
  public record Bare(ProtoFile file, String message) {
    /** Equal for those that read the same bytes alike. Stored fingerprints hold it. */
    public String digest() {
      String texts = file.text() + "\0" + String.join("\0", new TreeMap<>(file.imports()).values());
      return message + "@" + UUID.nameUUIDFromBytes(texts.getBytes(StandardCharsets.UTF_8));
    }
  }

  /** What ties a field to its column. */
  public enum Follow {
    NUMBERS,
    NAMES
  }

  /**
   * Equal for those that read the same bytes alike, and empty for {@link #NONE}. Stored
   * fingerprints hold it.
   */
  public String digest() {
    return (values == null ? "" : "Values[" + values.digest() + "]")
        + (keys == null ? "" : "Keys[" + keys.digest() + "]")
        + (follow == Follow.NAMES ? "FollowNames" : "")
        + (follow == Follow.NUMBERS ? "FollowNumbers" : "");
  }
}
