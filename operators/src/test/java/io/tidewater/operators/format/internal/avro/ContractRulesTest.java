package io.tidewater.operators.format.internal.avro;

import static io.tidewater.operators.format.internal.avro.AvroRecords.field;
import static io.tidewater.operators.format.internal.avro.AvroRecords.json;
import static io.tidewater.operators.format.internal.avro.AvroRecords.record;
import static io.tidewater.operators.format.internal.avro.AvroRecords.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.format.internal.registry.FakeRegistry;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContractRulesTest {
  private static final String OLD = record("Person", field("id", "'int'"));

  @AutoClose private final FakeRegistry registry = new FakeRegistry();
  private final Encoding.Reader reader =
      new AvroEncoding(RegistryAccess.at(registry.url()), List.of("a-value")).newReader();

  @ParameterizedTest
  @CsvSource({
    "domainRules, ENCRYPT, WRITEREAD",
    "domainRules, ENCRYPT, WRITE",
    "domainRules, CEL_FIELD, READ",
    "encodingRules, ENCRYPT_PAYLOAD, WRITEREAD"
  })
  void aRuleThatReadingNeedsIsRefusedByName(String phase, String type, String mode) {
    int id = registry.add(withRule(OLD, phase, type, mode, false));

    assertThatThrownBy(() -> reader.read(AvroRecords.fromHex(id, "02")))
        .isInstanceOf(BadValueException.class)
        .hasMessageContainingAll("the rule", "guard-ssn", type, "does not apply");
  }

  @ParameterizedTest
  @CsvSource({"domainRules, CEL, WRITE, false", "domainRules, ENCRYPT, WRITEREAD, true"})
  void aRuleThatLeavesNothingToDoIsNoObstacle(
      String phase, String type, String mode, boolean disabled) throws Exception {
    int id = registry.add(withRule(OLD, phase, type, mode, disabled));

    assertThat(text(reader.read(AvroRecords.fromHex(id, "02")))).isEqualTo(json("{'id':1}"));
  }

  @Test
  void aMigrationRefusesOnlyTheVersionsBeforeIt() throws Exception {
    int old = registry.add("a-value", OLD);
    String renamed = record("Person", field("number", "'int'", "0"));
    Map<String, ?> latest = withRule(renamed, "migrationRules", "JSONATA", "UPGRADE", false);
    int id = registry.add(latest);
    registry.serve("/subjects/a-value/versions/latest", latest);

    assertThat(text(reader.read(AvroRecords.fromHex(id, "02")))).isEqualTo(json("{'number':1}"));
    assertThatThrownBy(() -> reader.read(AvroRecords.fromHex(old, "02")))
        .isInstanceOf(BadValueException.class)
        .hasMessageContainingAll("migrates", "guard-ssn", "JSONATA");
  }

  private static Map<String, ?> withRule(
      String schema, String phase, String type, String mode, boolean disabled) {
    Map<String, ?> rule =
        Map.of("name", "guard-ssn", "type", type, "mode", mode, "disabled", disabled);
    return Map.of("schema", schema, "ruleSet", Map.of(phase, List.of(rule)));
  }
}
