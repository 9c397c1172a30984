package io.tidewater.operators.format.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.HttpCall.Answer;
import java.net.URLEncoder;
import java.util.List;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The part of Confluent's REST API that reading needs. It remembers nothing. */
public final class Registry {
  private static final int SUBJECT_NOT_FOUND = 40401;
  private static final int VERSION_NOT_FOUND = 40402;
  private static final int SCHEMA_NOT_FOUND = 40403;

  private static final int MAX_FAULT_LENGTH = 200;

  private final RegistryHttp http;
  private @Nullable ApicurioApi apicurio;

  public Registry(RegistryHttp http) {
    this.http = http;
  }

  /** Asks as for a record, so it needs no other rights. That the id is unknown is an answer too. */
  public void probe(@Nullable String subject) throws UnavailableException {
    requireAnswer(SchemaId.of(1), subject);
  }

  /** Returns if the registry says what it has under the id. */
  public void requireAnswer(SchemaId id, @Nullable String subject) throws UnavailableException {
    byId(id.isApicurios() ? SchemaId.of(1) : id, subject);
  }

  /** Waits a little before another attempt. */
  public void pause() throws UnavailableException {
    http.pause();
  }

  /** The same as {@link #source}, parsed as Avro. */
  public RegisteredSchema schema(SchemaId id, @Nullable String subject)
      throws BadValueException, UnavailableException {
    return avro(source(SchemaType.AVRO, id, subject));
  }

  /** Each context numbers its schemas anew, and the registry finds the context by the subject. */
  public SchemaSource source(SchemaType type, SchemaId id, @Nullable String subject)
      throws BadValueException, UnavailableException {
    if (id.isApicurios()) {
      JsonNode entry = apicurio().entry(ApicurioApi.pathOf(id), type);
      if (entry == null) {
        throw unknownId();
      }
      return new ReferenceCollector(http, apicurio(), type).source(entry, "", null);
    }
    String askedUnder = id.guid() == null ? subject : null;
    Answer answer = byId(id, askedUnder);
    if (isGone(answer) && askedUnder != null) {
      // Subjects may be named after records, and not every registry then looks further itself.
      askedUnder = null;
      answer = byId(id, null);
    }
    if (!hasSchema(answer)) {
      throw unknownId();
    }
    String holder = answer.body().path("subject").asText("");
    if (holder.isEmpty() && askedUnder != null && !answer.body().path("references").isEmpty()) {
      // References are in the schema's own context, which older registries do not name here.
      holder = subjectsOf(id, askedUnder).stream().findFirst().orElse("");
    }
    return new ReferenceCollector(http, null, type).source(answer.body(), holder, askedUnder);
  }

  /** The subjects that hold the schema, in order; none if the registry will not say. */
  public List<String> subjectsOf(SchemaId id, @Nullable String subject)
      throws UnavailableException {
    if (id.kind() != SchemaId.Kind.NUMBER) {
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
          ? avro(
              new ReferenceCollector(http, null, SchemaType.AVRO)
                  .source(entry, entry.path("subject").asText(subject), null))
          : null;
    } catch (BadValueException e) {
      // The records of that version are refused with this reason; older ones are not at fault.
      return null;
    }
  }

  /** The number of the subject's latest version; 0 if the registry will not say. */
  public int latestNumber(String subject) throws UnavailableException {
    return http.getOptional(versionPath(subject, "latest")).path("version").asInt(0);
  }

  /** A version of the subject; null if the registry lacks it, or will not give it. */
  public @Nullable SchemaSource version(SchemaType type, String subject, int number)
      throws BadValueException, UnavailableException {
    JsonNode entry =
        http.getOptional(versionPath(subject, Integer.toString(number)) + "?deleted=true");
    return entry.path("schema").isTextual()
        ? new ReferenceCollector(http, null, type)
            .source(entry, entry.path("subject").asText(subject), null)
        : null;
  }

  private Answer byId(SchemaId id, @Nullable String subject) throws UnavailableException {
    String path =
        id.guid() == null ? "/schemas/ids/" + id + under(subject) : "/schemas/guids/" + id;
    // A registry that is older than GUIDs does not know the path, and garbage can look like one.
    return http.get(
        path,
        each -> hasSchema(each) || isGone(each) || (id.guid() != null && each.notFoundCode() != 0));
  }

  private ApicurioApi apicurio() throws BadValueException {
    if (apicurio == null) {
      apicurio = ApicurioApi.beside(http);
    }
    return apicurio;
  }

  private static RegisteredSchema avro(SchemaSource source) throws BadValueException {
    List<String> texts = source.texts();
    return new RegisteredSchema(
        parse(texts),
        String.join("\n", texts),
        source.rules(),
        source.subject(),
        source.askedUnder());
  }

  private static BadValueException unknownId() {
    return new BadValueException("the schema registry has no schema with this id");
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

  static boolean hasSchema(Answer answer) {
    return answer.status() == 200 && answer.body().path("schema").isTextual();
  }

  static boolean isGone(Answer answer) {
    int code = answer.notFoundCode();
    return code == SUBJECT_NOT_FOUND || code == VERSION_NOT_FOUND || code == SCHEMA_NOT_FOUND;
  }

  static String versionPath(String subject, String version) {
    return "/subjects/" + encoded(subject) + "/versions/" + version;
  }

  private static String under(@Nullable String subject) {
    return subject == null ? "" : "?subject=" + encoded(subject);
  }

  static String encoded(String subject) {
    return URLEncoder.encode(subject, UTF_8).replace("+", "%20").replace("%3A", ":");
  }
}
