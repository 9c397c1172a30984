package io.tidewater.operators.format.internal.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.text.Excerpts;
import java.util.List;

/**
 * The rules of a schema's data contract. None is applied, so a record that needs one is refused.
 *
 * @param ruleSet as the registry gives it; a missing node if there are none
 */
public record ContractRules(JsonNode ruleSet) {

  /** Refuses if the bytes of this schema's records are right only after a rule has run. */
  public void requireNoneOnRead() throws BadValueException {
    for (String phase : List.of("encodingRules", "domainRules")) {
      for (JsonNode rule : ruleSet.path(phase)) {
        // What a producer has encrypted is no value, even if no reader is meant to decrypt it.
        boolean encrypts = rule.path("type").asText().startsWith("ENCRYPT");
        if (isOn(rule) && (encrypts || !rule.path("mode").asText().equals("WRITE"))) {
          throw refusal("it has", rule);
        }
      }
    }
  }

  /** Refuses if the records of earlier versions reach this one only through a rule. */
  public void requireNoUpgrade() throws BadValueException {
    for (JsonNode rule : ruleSet.path("migrationRules")) {
      if (isOn(rule) && !rule.path("mode").asText().equals("DOWNGRADE")) {
        throw refusal("its subject's latest version migrates it with", rule);
      }
    }
  }

  private static boolean isOn(JsonNode rule) {
    return !rule.path("disabled").asBoolean();
  }

  private static BadValueException refusal(String lead, JsonNode rule) {
    return new BadValueException(
        "%s the rule %s of type %s, which Tidewater does not apply; copy the records to another topic with a client that does, and read that"
            .formatted(
                lead,
                Excerpts.quote(rule.path("name").asText()),
                Excerpts.quote(rule.path("type").asText())));
  }
}
