package io.tidewater.operators.format.internal.registry;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The text of a schema of any type, as the registry has it.
 *
 * @param references all that it refers to, directly or not, each after those that it needs
 * @param subject one that holds it, with its context; empty if the registry named none
 * @param askedUnder the subject that its id was looked up under; null if it took none
 */
public record SchemaSource(
    String text,
    List<Reference> references,
    ContractRules rules,
    String subject,
    @Nullable String askedUnder) {

  /** Another schema, and the name by which it is imported. */
  public record Reference(String name, String text) {}

  /** The texts that it refers to, each of them once, and then its own. */
  public List<String> texts() {
    return Stream.concat(references.stream().map(Reference::text).distinct(), Stream.of(text))
        .toList();
  }
}
