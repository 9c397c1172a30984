package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.numbers.FieldNames;
import io.tidewater.operators.format.internal.numbers.NumberedField;
import io.tidewater.operators.format.internal.proto.ProtoException;
import io.tidewater.operators.format.internal.proto.ProtoLinker;
import io.tidewater.operators.format.internal.proto.ProtoSchema;
import io.tidewater.operators.format.internal.registry.LruMap;
import io.tidewater.operators.format.internal.registry.ProtobufFrame;
import io.tidewater.operators.format.internal.registry.Registry;
import io.tidewater.operators.format.internal.registry.SchemaId;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.format.internal.registry.SchemaSource;
import io.tidewater.operators.format.internal.registry.SchemaType;
import io.tidewater.operators.format.internal.registry.SubjectNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records that name their schema in a registry, and their message in it. */
public final class RegistryMessages implements MessageSource {
  private static final Logger LOG = LoggerFactory.getLogger(RegistryMessages.class);
  private static final int MAX_VERSIONS = 50;
  private static final String ROOT = "the schema";

  private record Texts(String own, List<SchemaSource.Reference> references) {}

  private record Version(String subject, int number) {}

  private final Registry registry;
  private final Map<Texts, ProtoSchema> linked = new LruMap<>(ProtobufPlans.CAPACITY);
  private final Map<Version, Optional<ProtoSchema>> versions = new LruMap<>(ProtobufPlans.CAPACITY);

  public RegistryMessages(Registry registry) {
    this.registry = registry;
  }

  @Override
  public ProtobufFrame frameOf(byte[] bytes, @Nullable KafkaRecord record, SchemaRole role)
      throws BadValueException {
    return ProtobufFrame.of(bytes, record, role);
  }

  @Override
  public Found find(@Nullable ProtobufFrame given, @Nullable String subject)
      throws BadValueException, UnavailableException {
    ProtobufFrame frame = Objects.requireNonNull(given);
    SchemaSource source = registry.source(SchemaType.PROTOBUF, frame.id(), subject);
    source.rules().requireNoneOnRead();
    ProtoSchema schema = link(source);
    Descriptor message = messageOf(frame, schema);
    return new Found(
        new WrittenMessage(schema, message),
        () ->
            subject == null
                ? FieldNames.Versions.NONE
                : new History(frame.id(), source, subject, message.getFullName()));
  }

  private static Descriptor messageOf(ProtobufFrame frame, ProtoSchema schema)
      throws BadValueException {
    String name = frame.name();
    Descriptor message =
        name == null
            ? schema.messageAt(frame.indexes())
            : schema.messages().values().stream()
                .filter(each -> each.getName().equals(name))
                .findFirst()
                .orElse(null);
    if (message == null) {
      throw new BadValueException(
          name == null
              ? "it has no message at the record's indexes"
              : "it has no message of the name in the record's header");
    }
    return message;
  }

  private ProtoSchema link(SchemaSource source) throws BadValueException {
    Texts texts = new Texts(source.text(), source.references());
    ProtoSchema schema = linked.get(texts);
    if (schema == null) {
      // If two versions of a file are referred to, the schema's own reference comes last.
      Map<String, String> imports = new HashMap<>();
      source.references().forEach(reference -> imports.put(reference.name(), reference.text()));
      try {
        schema = ProtoLinker.link(ROOT, source.text(), imports::get);
      } catch (ProtoException e) {
        throw new BadValueException(
            "it is not a valid Protobuf schema: "
                + e.getMessage()
                + (e.lacksImport()
                    ? "; the producer must give the schema a reference of that name"
                    : ""));
      }
      linked.put(texts, schema);
    }
    return schema;
  }

  /**
   * Records can be read without it, so only an outage of the whole registry makes them wait for it.
   */
  private final class History implements FieldNames.Versions {
    private final SchemaId id;
    private final SchemaSource writer;
    private final String ofTopic;
    private final String message;
    private @Nullable String subject;
    private int next;
    private int last;

    History(SchemaId id, SchemaSource writer, String ofTopic, String message) {
      this.id = id;
      this.writer = writer;
      this.ofTopic = ofTopic;
      this.message = message;
    }

    @Override
    public @Nullable List<NumberedField> next() throws UnavailableException {
      try {
        if (subject == null) {
          subject = findSubject();
          next = registry.latestNumber(subject);
          last = Math.max(1, next - MAX_VERSIONS + 1);
        }
        while (next >= last) {
          ProtoSchema schema = version(new Version(subject, next--)).orElse(null);
          Descriptor same = schema == null ? null : schema.messages().get(message);
          if (schema != null && same != null) {
            return new WrittenMessage(schema, same).numbered();
          }
        }
      } catch (UnavailableException e) {
        registry.requireAnswer(id, writer.askedUnder());
        LOG.warn("Found no other versions of schema {}: {}", id, e.getMessage());
      }
      return null;
    }

    private String findSubject() throws UnavailableException {
      List<String> holders = registry.subjectsOf(id, writer.askedUnder());
      return holders.stream()
          .filter(holder -> SubjectNames.withoutContext(holder).equals(ofTopic))
          .findFirst()
          .or(() -> holders.stream().findFirst())
          .orElseGet(() -> SubjectNames.beside(writer.subject(), ofTopic));
    }

    private Optional<ProtoSchema> version(Version version) throws UnavailableException {
      Optional<ProtoSchema> schema = versions.get(version);
      if (schema == null) {
        try {
          SchemaSource source =
              registry.version(SchemaType.PROTOBUF, version.subject(), version.number());
          schema = source == null ? Optional.empty() : Optional.of(link(source));
        } catch (BadValueException e) {
          // The records of that version are refused with this reason; others are not at fault.
          schema = Optional.empty();
        }
        versions.put(version, schema);
      }
      return schema;
    }
  }
}
