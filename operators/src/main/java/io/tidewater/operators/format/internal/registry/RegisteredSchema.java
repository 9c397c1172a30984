package io.tidewater.operators.format.internal.registry;

import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A schema as the registry has it.
 *
 * @param text the whole schema. Compare this, since {@link Schema#equals} overlooks aliases
 * @param subject one that holds it, with its context; empty if the registry named none
 * @param askedUnder the subject that its id was looked up under; null if it took none
 */
public record RegisteredSchema(
    Schema schema, String text, ContractRules rules, String subject, @Nullable String askedUnder) {

  public boolean isLike(@Nullable RegisteredSchema other) {
    return other != null && text.equals(other.text) && rules.equals(other.rules);
  }
}
