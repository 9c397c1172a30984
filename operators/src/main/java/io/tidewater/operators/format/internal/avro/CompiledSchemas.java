package io.tidewater.operators.format.internal.avro;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.registry.LruMap;
import io.tidewater.operators.format.internal.registry.RegisteredSchema;
import io.tidewater.operators.format.internal.registry.Registry;
import io.tidewater.operators.format.internal.registry.SchemaId;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Fetches and compiles the schema behind an id, and remembers the outcome. */
final class CompiledSchemas {
  static final int CAPACITY = 1000;

  /**
   * Short, since a replica of the registry may learn of a schema after its first record is read.
   */
  static final Duration REFUSAL = Duration.ofSeconds(5);

  /** An id, and where it was met: under another topic, the same number may be another schema. */
  record Use(SchemaId id, @Nullable String topic, SchemaRole part) {
    @Nullable String subject() {
      return topic == null ? null : part.subjectOf(topic);
    }
  }

  private record Known(
      RegisteredSchema writer,
      ReaderSchemas.@Nullable Follower follower,
      @Nullable RegisteredSchema reader,
      CompiledSchema compiled) {}

  private record Refusal(BadValueException fault, long at) {}

  private final Registry registry;
  private final List<String> subjects;
  private final NewerFields newer;
  private final ReaderSchemas readers;
  private final LongSupplier nanos;

  // Apart, so that garbage with ever new ids cannot push out the schemas in use.
  private final Map<Use, Known> known = new LruMap<>(CAPACITY);
  private final Map<Use, Refusal> refused = new LruMap<>(CAPACITY);

  /** Topics with equal schemas share one, because decoders cache by the identity of its type. */
  private final Map<List<String>, CompiledSchema> byText = new LruMap<>(CAPACITY);

  // Records come in long runs of one schema.
  private @Nullable Use lastUse;
  private @Nullable Known lastKnown;

  CompiledSchemas(Registry registry, List<String> subjects, LongSupplier nanos) {
    this(registry, subjects, NewerFields.DEFAULTED, nanos);
  }

  CompiledSchemas(Registry registry, List<String> subjects, NewerFields newer, LongSupplier nanos) {
    this.newer = newer;
    this.registry = registry;
    this.subjects = subjects;
    this.readers = new ReaderSchemas(registry, nanos);
    this.nanos = nanos;
  }

  @SuppressWarnings("ReferenceEquality") // Comparing schemas would slow every record.
  CompiledSchema of(Use use) throws BadValueException, UnavailableException {
    Known entry = use.equals(lastUse) ? lastKnown : known.get(use);
    if (entry == null) {
      return load(use);
    }
    lastUse = use;
    lastKnown = entry;
    return entry.follower() == null || entry.follower().reader() == entry.reader()
        ? entry.compiled()
        : compile(use, entry.writer(), entry.follower());
  }

  /** Writes a datum that the use's schema can read, with blanks. */
  void blank(Use use, AvroDatum datum, Blanks blanks, OutputStream target)
      throws IOException, BadValueException, UnavailableException {
    of(use);
    Known entry = Objects.requireNonNull(known.get(use));
    RegisteredSchema reader = entry.reader();
    AvroBlanks.copy(
        datum, entry.writer().schema(), reader == null ? null : reader.schema(), blanks, target);
  }

  private CompiledSchema load(Use use) throws BadValueException, UnavailableException {
    Refusal refusal = refused.get(use);
    if (refusal != null && nanos.getAsLong() - refusal.at() < REFUSAL.toNanos()) {
      throw refusal.fault();
    }
    try {
      RegisteredSchema writer = registry.schema(use.id(), use.subject());
      writer.rules().requireNoneOnRead();
      return compile(use, writer, readers.follow(use.id(), writer, ownSubjects(use)));
    } catch (BadValueException e) {
      refused.put(use, new Refusal(e, nanos.getAsLong()));
      throw e;
    }
  }

  private List<String> ownSubjects(Use use) {
    if (use.part() == SchemaRole.KEY) {
      return List.of();
    }
    String ofTopic = use.subject();
    return ofTopic != null && subjects.contains(ofTopic) ? List.of(ofTopic) : subjects;
  }

  private CompiledSchema compile(
      Use use, RegisteredSchema writer, ReaderSchemas.@Nullable Follower follower)
      throws BadValueException {
    known.remove(use);
    lastUse = null;
    RegisteredSchema reader = follower == null ? null : follower.reader();
    if (reader != null && !reader.text().equals(writer.text())) {
      reader.rules().requireNoUpgrade();
    }
    List<String> texts = List.of(writer.text(), reader == null ? "" : reader.text());
    CompiledSchema compiled = byText.get(texts);
    if (compiled == null) {
      compiled =
          SchemaCompiler.compile(writer.schema(), reader == null ? null : reader.schema(), newer);
      byText.put(texts, compiled);
    }
    known.put(use, new Known(writer, follower, reader, compiled));
    return compiled;
  }
}
