package io.tidewater.operators.format.internal.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.HttpCall.Answer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Looks up the ids that Apicurio's serializers put in headers. Its imitation of Confluent's API
 * takes either global ids or content ids, as the server is set, and gives another schema for the
 * other kind. So these go to version 2 of its own API, which its releases 2 and 3 both serve.
 */
final class ApicurioApi {
  private static final Pattern IMITATION = Pattern.compile("(.*/apis)/ccompat/v\\d+");

  private final RegistryHttp http;

  private ApicurioApi(RegistryHttp http) {
    this.http = http;
  }

  /** The API on the same server as this imitation. */
  static ApicurioApi beside(RegistryHttp imitation) throws BadValueException {
    Matcher parts = IMITATION.matcher(imitation.base());
    if (!parts.matches()) {
      throw new BadValueException(
          "the id is Apicurio's, so source.schema-registry must be an address like https://host/apis/ccompat/v7");
    }
    return new ApicurioApi(imitation.at(parts.group(1) + "/registry/v2"));
  }

  static String pathOf(SchemaId id) {
    boolean isGlobal = id.kind() == SchemaId.Kind.APICURIO_GLOBAL;
    return (isGlobal ? "/ids/globalIds/" : "/ids/contentIds/") + id.number();
  }

  static String pathOf(JsonNode reference) {
    return "/groups/%s/artifacts/%s/versions/%s"
        .formatted(
            Registry.encoded(reference.path("groupId").asText("default")),
            Registry.encoded(reference.path("artifactId").asText()),
            Registry.encoded(reference.path("version").asText("latest")));
  }

  /** The schema and its references, laid out as in Confluent's API; null if there is none. */
  @Nullable JsonNode entry(String path, SchemaType type) throws UnavailableException {
    Answer content = get(path);
    if (content.status() != 200) {
      return null;
    }
    ObjectNode entry = JsonNodeFactory.instance.objectNode();
    entry.put("schema", content.text()).put("schemaType", type.name());
    // The first releases had no references, and do not know the path.
    Answer references =
        http.get(path + "/references", each -> each.status() == 200 || each.status() == 404);
    return references.body().isArray() ? entry.set("references", references.body()) : entry;
  }

  private Answer get(String path) throws UnavailableException {
    return http.get(path, each -> each.status() == 200 || each.notFoundCode() != 0);
  }
}
