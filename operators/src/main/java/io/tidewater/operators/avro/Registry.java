package io.tidewater.operators.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.operators.avro.RegistryHttp.Answer;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.UnavailableException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** The part of Confluent's REST API that reading needs. It remembers nothing. */
final class Registry {
  private static final int SUBJECT_NOT_FOUND = 40401;
  private static final int VERSION_NOT_FOUND = 40402;
  private static final int SCHEMA_NOT_FOUND = 40403;

  private static final int MAX_REFERENCES = 200;
  private static final int MAX_REFERENCED_CHARACTERS = 32 << 20;
  private static final int MAX_FAULT_LENGTH = 200;

  private final RegistryHttp http;

  Registry(RegistryHttp http) {
    this.http = http;
  }

  /** Asks as for a record, so it needs no other rights. That the id is unknown is an answer too. */
  void probe() throws UnavailableException {
    byId(1);
  }

  Schema schema(int id) throws BadValueException, UnavailableException {
    Answer answer = byId(id);
    if (answer.status() != 200) {
      throw new BadValueException("the schema registry has no schema with this id");
    }
    return parse(answer.body());
  }

  /** The subjects that hold the schema, in order; none if the registry will not say. */
  List<String> subjectsOf(int id) throws UnavailableException {
    Answer answer =
        http.get(
            "/schemas/ids/" + id + "/versions",
            each -> each.status() == 404 || (each.status() == 200 && each.body().isArray()));
    return answer.status() == 404
        ? List.of()
        : answer.body().findValuesAsText("subject").stream().distinct().sorted().toList();
  }

  /** The subject's latest version, if it has one that is sound Avro. */
  Optional<Schema> latest(String subject) throws UnavailableException {
    Answer answer =
        http.get(versionPath(subject, "latest"), each -> each.status() == 404 || hasSchema(each));
    try {
      return answer.status() == 404 ? Optional.empty() : Optional.of(parse(answer.body()));
    } catch (BadValueException e) {
      // The records of that version are refused with this reason; older ones are not at fault.
      return Optional.empty();
    }
  }

  private Answer byId(int id) throws UnavailableException {
    return http.get(
        "/schemas/ids/" + id, each -> hasSchema(each) || each.notFoundCode() == SCHEMA_NOT_FOUND);
  }

  private Schema parse(JsonNode entry) throws BadValueException, UnavailableException {
    List<String> texts = new ArrayList<>();
    collect(entry, new HashSet<>(), texts);
    // The registry has accepted these names and defaults, and neither bears on the bytes.
    Schema.Parser parser = new Schema.Parser(NameValidator.NO_VALIDATION);
    parser.setValidateDefaults(false);
    try {
      for (String referenced : texts.subList(0, texts.size() - 1)) {
        parser.parse(referenced);
      }
      return parser.parse(texts.get(texts.size() - 1));
    } catch (RuntimeException | StackOverflowError e) {
      String fault = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new BadValueException(
          "it is not a valid Avro schema: "
              + fault.substring(0, Math.min(fault.length(), MAX_FAULT_LENGTH)));
    }
  }

  /** Lists the text of a schema after those that it refers to, each of them once. */
  private void collect(JsonNode entry, Set<String> seen, List<String> texts)
      throws BadValueException, UnavailableException {
    String type = entry.path("schemaType").asText("AVRO");
    if (!type.equals("AVRO")) {
      throw new BadValueException("it is a " + type + " schema, not Avro");
    }
    for (JsonNode reference : entry.path("references")) {
      String subject = reference.path("subject").asText();
      int number = reference.path("version").asInt(-1);
      String version = number == -1 ? "latest" : Integer.toString(number);
      String path = versionPath(subject, version);
      if (!seen.add(path)) {
        continue;
      }
      if (seen.size() > MAX_REFERENCES
          || texts.stream().mapToLong(String::length).sum() > MAX_REFERENCED_CHARACTERS) {
        throw new BadValueException(
            "its references pass the limit of %d schemas or %d MiB"
                .formatted(MAX_REFERENCES, MAX_REFERENCED_CHARACTERS >> 20));
      }
      // Records outlive the soft deletion of their schemas.
      Answer answer = http.get(path + "?deleted=true", each -> hasSchema(each) || isGone(each));
      if (isGone(answer)) {
        throw new BadValueException(
            "it refers to version %s of the subject %s, which the schema registry does not have"
                .formatted(version, subject));
      }
      collect(answer.body(), seen, texts);
    }
    texts.add(entry.path("schema").asText());
  }

  private static boolean hasSchema(Answer answer) {
    return answer.status() == 200 && answer.body().path("schema").isTextual();
  }

  private static boolean isGone(Answer answer) {
    int code = answer.notFoundCode();
    return code == SUBJECT_NOT_FOUND || code == VERSION_NOT_FOUND || code == SCHEMA_NOT_FOUND;
  }

  private static String versionPath(String subject, String version) {
    String encoded = URLEncoder.encode(subject, UTF_8).replace("+", "%20");
    return "/subjects/" + encoded + "/versions/" + version;
  }
}
