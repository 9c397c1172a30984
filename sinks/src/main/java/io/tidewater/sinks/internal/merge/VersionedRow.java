package io.tidewater.sinks.internal.merge;

import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row in which each value has a version of its own. It is never changed.
 *
 * @param version the highest of them
 * @param values by position in the {@link MergedColumns}
 * @param versions of those values; {@link #NEVER} where no event has carried one
 * @param fields those of {@code _extra}, by name. They are not among the values
 * @param mayBeEdited whether another engine may have changed a value and kept its version
 */
@SuppressWarnings("ArrayRecordComponent") // Copying the arrays would slow every row.
public record VersionedRow(
    byte[] version,
    @Nullable Object[] values,
    byte[][] versions,
    Map<String, Field> fields,
    boolean mayBeEdited) {
  /** Lower than every version. */
  public static final byte[] NEVER = {};

  /** A field of {@code _extra}. The text has its name too. */
  record Field(String text, byte[] version) {}

  public boolean isNewerThan(byte[] other) {
    return Arrays.compareUnsigned(version, other) > 0;
  }

  boolean carries(int column) {
    return versions[column].length > 0;
  }
}
