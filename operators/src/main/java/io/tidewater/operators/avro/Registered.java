package io.tidewater.operators.avro;

import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A schema as the registry has it.
 *
 * @param text the whole schema. Compare this, since {@link Schema#equals} overlooks aliases
 * @param subject one that holds it, with its context; empty if the registry named none
 * @param askedUnder the subject that its id was looked up under; null if it took none
 */
record Registered(
    Schema schema, String text, Rules rules, String subject, @Nullable String askedUnder) {

  boolean isLike(@Nullable Registered other) {
    return other != null && text.equals(other.text) && rules.equals(other.rules);
  }
}
