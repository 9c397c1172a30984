package io.tidewater.operators.format.internal.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.HttpCall.Answer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Fetches all that one schema refers to, within limits. */
final class ReferenceCollector {
  private static final int MAX_REFERENCES = 200;
  private static final int MAX_CHARACTERS = 32 << 20;

  private final RegistryHttp http;
  private final @Nullable ApicurioApi apicurio;
  private final SchemaType type;
  private final Map<String, String> textsByPath = new HashMap<>();
  private final Set<SchemaSource.Reference> found = new LinkedHashSet<>();
  private long characters;

  /** Takes Apicurio's API if the schema came from there. */
  ReferenceCollector(RegistryHttp http, @Nullable ApicurioApi apicurio, SchemaType type) {
    this.http = http;
    this.apicurio = apicurio;
    this.type = type;
  }

  SchemaSource source(JsonNode entry, String subject, @Nullable String askedUnder)
      throws BadValueException, UnavailableException {
    collect(entry, subject);
    return new SchemaSource(
        entry.path("schema").asText(),
        List.copyOf(found),
        new ContractRules(entry.path("ruleSet")),
        subject,
        askedUnder);
  }

  private void collect(JsonNode entry, String holder)
      throws BadValueException, UnavailableException {
    requireType(entry.path("schemaType").asText("AVRO"));
    for (JsonNode reference : entry.path("references")) {
      String subject = SubjectNames.beside(holder, reference.path("subject").asText());
      int number = reference.path("version").asInt(-1);
      String version = number == -1 ? "latest" : Integer.toString(number);
      String path =
          apicurio == null ? Registry.versionPath(subject, version) : ApicurioApi.pathOf(reference);
      String text = textsByPath.get(path);
      if (text == null) {
        requireRoom();
        JsonNode other = apicurio == null ? version(path) : apicurio.entry(path, type);
        if (other == null) {
          throw new BadValueException(
              "it refers to %s, which the schema registry does not have"
                  .formatted(
                      apicurio == null
                          ? "version " + version + " of the subject " + subject
                          : path));
        }
        text = other.path("schema").asText();
        textsByPath.put(path, text);
        characters += text.length();
        collect(other, other.path("subject").asText(subject));
      }
      found.add(new SchemaSource.Reference(reference.path("name").asText(), text));
    }
  }

  private @Nullable JsonNode version(String path) throws UnavailableException {
    // Records outlive the soft deletion of their schemas.
    Answer answer =
        http.get(path + "?deleted=true", each -> Registry.hasSchema(each) || Registry.isGone(each));
    return Registry.isGone(answer) ? null : answer.body();
  }

  private void requireRoom() throws BadValueException {
    if (textsByPath.size() >= MAX_REFERENCES || characters > MAX_CHARACTERS) {
      throw new BadValueException(
          "its references pass the limit of %d schemas or %d MiB"
              .formatted(MAX_REFERENCES, MAX_CHARACTERS >> 20));
    }
  }

  private void requireType(String actual) throws BadValueException {
    if (actual.equals(type.name())) {
      return;
    }
    String remedy =
        switch (actual) {
          case "AVRO" -> "avro";
          case "JSON" -> "json-schema";
          case "PROTOBUF" -> "protobuf";
          default -> null;
        };
    throw new BadValueException(
        "it is %s %s schema, not %s%s"
            .formatted(
                actual.startsWith("A") ? "an" : "a",
                actual,
                type.label(),
                remedy == null
                    ? ""
                    : "; the format for that is "
                        + remedy
                        + ", or debezium-"
                        + remedy
                        + " for a change log"));
  }
}
