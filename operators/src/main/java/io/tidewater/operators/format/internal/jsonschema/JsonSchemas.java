package io.tidewater.operators.format.internal.jsonschema;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.LruMap;
import io.tidewater.operators.format.internal.registry.Registry;
import io.tidewater.operators.format.internal.registry.SchemaId;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.format.internal.registry.SchemaSource;
import io.tidewater.operators.format.internal.registry.SchemaType;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Fetches and compiles the schema behind an id, and remembers the outcome. */
final class JsonSchemas {
  private static final int CAPACITY = 1000;

  /**
   * Short, since a replica of the registry may learn of a schema after its first record is read.
   */
  private static final Duration REFUSAL = Duration.ofSeconds(5);

  /** Under another topic, the same number may be another schema. */
  private record Use(SchemaId id, @Nullable String topic, SchemaRole role) {}

  private record Refusal(BadValueException fault, long at) {}

  private final Registry registry;
  private final JsonSchemaUse purpose;
  private final LongSupplier nanos;

  // Apart, so that garbage with ever new ids cannot push out the schemas in use.
  private final Map<Use, Optional<RecordShape>> known = new LruMap<>(CAPACITY);
  private final Map<Use, Refusal> refused = new LruMap<>(CAPACITY);

  JsonSchemas(Registry registry, JsonSchemaUse purpose, LongSupplier nanos) {
    this.registry = registry;
    this.purpose = purpose;
    this.nanos = nanos;
  }

  /** Empty if the schema's records are read as plain JSON. */
  Optional<RecordShape> of(SchemaId id, @Nullable String topic, SchemaRole role)
      throws BadValueException, UnavailableException {
    var use = new Use(id, topic, role);
    if (!known.containsKey(use)) {
      known.put(use, load(use));
    }
    return Objects.requireNonNull(known.get(use));
  }

  private Optional<RecordShape> load(Use use) throws BadValueException, UnavailableException {
    Refusal refusal = refused.get(use);
    if (refusal != null && nanos.getAsLong() - refusal.at() < REFUSAL.toNanos()) {
      throw refusal.fault();
    }
    try {
      String subject = use.topic() == null ? null : use.role().subjectOf(use.topic());
      SchemaSource source = registry.source(SchemaType.JSON, use.id(), subject);
      source.rules().requireNoneOnRead();
      boolean isNeeded =
          purpose == JsonSchemaUse.TYPES
              || source.texts().stream().anyMatch(text -> text.contains("\"connect."));
      return isNeeded
          ? Optional.of(new RecordShape(new ShapeCompiler(new SchemaDocuments(source)).compile()))
          : Optional.empty();
    } catch (BadValueException e) {
      refused.put(use, new Refusal(e, nanos.getAsLong()));
      throw e;
    }
  }
}
