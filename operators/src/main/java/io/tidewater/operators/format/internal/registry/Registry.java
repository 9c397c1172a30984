package io.tidewater.operators.format.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.RegistryHttp.Answer;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The part of Confluent's REST API that reading needs. It remembers nothing. */
public final class Registry {
  private static final int SUBJECT_NOT_FOUND = 40401;
  private static final int VERSION_NOT_FOUND = 40402;
  private static final int SCHEMA_NOT_FOUND = 40403;

  private static final int MAX_REFERENCES = 200;
  private static final int MAX_REFERENCED_CHARACTERS = 32 << 20;
  private static final int MAX_FAULT_LENGTH = 200;

  private final RegistryHttp http;

  public Registry(RegistryHttp http) {
    this.http = http;
  }

  /** Asks as for a record, so it needs no other rights. That the id is unknown is an answer too. */
  public void probe(@Nullable String subject) throws UnavailableException {
    requireAnswer(new SchemaId(1, null), subject);
  }

  /** Returns if the registry says what it has under the id. */
  public void requireAnswer(SchemaId id, @Nullable String subject) throws UnavailableException {
    byId(id, subject);
  }

  /** Waits a little before another attempt. */
  public void pause() throws UnavailableException {
    http.pause();
  }

  /** Each context numbers its schemas anew, and the registry finds the context by the subject. */
  public RegisteredSchema schema(SchemaId id, @Nullable String subject)
      throws BadValueException, UnavailableException {
    String askedUnder = id.guid() == null ? subject : null;
    Answer answer = byId(id, askedUnder);
    if (isGone(answer) && askedUnder != null) {
      // Subjects may be named after records, and not every registry then looks further itself.
      askedUnder = null;
      answer = byId(id, null);
    }
    if (!hasSchema(answer)) {
      throw new BadValueException("the schema registry has no schema with this id");
    }
    String holder = answer.body().path("subject").asText("");
    if (holder.isEmpty() && askedUnder != null && !answer.body().path("references").isEmpty()) {
      // References are in the schema's own context, which older registries do not name here.
      holder = subjectsOf(id, askedUnder).stream().findFirst().orElse("");
    }
    return registered(answer.body(), holder, askedUnder);
  }

  /** The subjects that hold the schema, in order; none if the registry will not say. */
  public List<String> subjectsOf(SchemaId id, @Nullable String subject)
      throws UnavailableException {
    if (id.guid() != null) {
      return List.of();
    }
    JsonNode versions = http.getOptional("/schemas/ids/" + id + "/versions" + under(subject));
    return versions.isArray()
        ? versions.findValuesAsText("subject").stream().distinct().sorted().toList()
        : List.of();
  }

  /** The subject's latest version, if it has one that may be read and is sound Avro. */
  public @Nullable RegisteredSchema latest(String subject) throws UnavailableException {
    JsonNode entry = http.getOptional(versionPath(subject, "latest"));
    try {
      return entry.path("schema").isTextual()
          ? registered(entry, entry.path("subject").asText(subject), null)
          : null;
    } catch (BadValueException e) {
      // The records of that version are refused with this reason; older ones are not at fault.
      return null;
    }
  }

  private Answer byId(SchemaId id, @Nullable String subject) throws UnavailableException {
    String path =
        id.guid() == null ? "/schemas/ids/" + id + under(subject) : "/schemas/guids/" + id;
    // A registry that is older than GUIDs does not know the path, and garbage can look like one.
    return http.get(
        path,
        each -> hasSchema(each) || isGone(each) || (id.guid() != null && each.notFoundCode() != 0));
  }

  private RegisteredSchema registered(JsonNode entry, String subject, @Nullable String askedUnder)
      throws BadValueException, UnavailableException {
    List<String> texts = new ArrayList<>();
    collect(entry, subject, new HashSet<>(), texts);
    return new RegisteredSchema(
        parse(texts),
        String.join("\n", texts),
        new ContractRules(entry.path("ruleSet")),
        subject,
        askedUnder);
  }

  private static Schema parse(List<String> texts) throws BadValueException {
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
  private void collect(JsonNode entry, String holder, Set<String> seen, List<String> texts)
      throws BadValueException, UnavailableException {
    String type = entry.path("schemaType").asText("AVRO");
    if (!type.equals("AVRO")) {
      throw new BadValueException("it is a " + type + " schema, not Avro");
    }
    for (JsonNode reference : entry.path("references")) {
      String subject = SubjectNames.beside(holder, reference.path("subject").asText());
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
      collect(answer.body(), answer.body().path("subject").asText(subject), seen, texts);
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
    return "/subjects/" + encoded(subject) + "/versions/" + version;
  }

  private static String under(@Nullable String subject) {
    return subject == null ? "" : "?subject=" + encoded(subject);
  }

  private static String encoded(String subject) {
    return URLEncoder.encode(subject, UTF_8).replace("+", "%20").replace("%3A", ":");
  }
}
