package io.tidewater.operators.format.internal.numbers;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a pipeline expects of a message's fields.
 *
 * @param numbers null if fields go by the names that their writer gave them
 * @param read the fields that columns and conditions read
 * @param hidden the private fields
 * @param wantsUnknown whether anything becomes of a field that the schema lacks
 */
public record FieldRules(
    @Nullable NumberStore numbers, NamePaths read, NamePaths hidden, boolean wantsUnknown)
    implements Serializable {
  /** Takes each message as it was written. */
  public static final FieldRules AS_WRITTEN =
      new FieldRules(null, NamePaths.NONE, NamePaths.NONE, true);
}
