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
 * @param namesakes how to take a message that only its name marks as Kafka Connect's
 */
public record FieldRules(
    @Nullable NumberStore numbers,
    NamePaths read,
    NamePaths hidden,
    boolean wantsUnknown,
    Namesakes namesakes)
    implements Serializable {
  /** Takes each message as it was written. */
  public static final FieldRules AS_WRITTEN =
      new FieldRules(null, NamePaths.NONE, NamePaths.NONE, true);

  /** For a reader that takes Debezium's names at their word. */
  public FieldRules(
      @Nullable NumberStore numbers, NamePaths read, NamePaths hidden, boolean wantsUnknown) {
    this(numbers, read, hidden, wantsUnknown, Namesakes.CONNECTS);
  }

  /** The same, with another way to take such messages. */
  public FieldRules taking(Namesakes others) {
    return new FieldRules(numbers, read, hidden, wantsUnknown, others);
  }
}
