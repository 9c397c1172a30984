package io.tidewater.operators.format.internal.protobuf;

import io.tidewater.operators.format.internal.numbers.NamePaths;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a field whose number a message's schema lacks.
 *
 * @param refusal why it makes a dead letter, if it does
 */
record UnknownPolicy(boolean keeps, @Nullable String refusal) {
  static final UnknownPolicy SKIP = new UnknownPolicy(false, null);
  static final UnknownPolicy KEEP = new UnknownPolicy(true, null);

  /** For a message that becomes one value, and so has no place for more. */
  static final UnknownPolicy NO_PLACE = new UnknownPolicy(false, "its type has no such field");

  /** A field without a name could be a private one that the schema lacks too. */
  static UnknownPolicy of(boolean isWanted, NamePaths hidden, List<String> names) {
    if (!isWanted) {
      return SKIP;
    }
    return hidden
        .nameBeyond(names)
        .map(
            name ->
                new UnknownPolicy(
                    false,
                    "the schema lacks it, so it could be the private field %s; add it to the schema, or set unknown-fields to ignore"
                        .formatted(name)))
        .orElse(KEEP);
  }
}
