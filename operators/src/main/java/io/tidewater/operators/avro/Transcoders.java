package io.tidewater.operators.avro;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.UnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Fetches and compiles the schema behind an id, and remembers the outcome. */
final class Transcoders {
  static final int CAPACITY = 1000;

  /**
   * Short, since a replica of the registry may learn of a schema after its first record is read.
   */
  static final Duration REFUSAL = Duration.ofSeconds(5);

  private record Known(
      Schema writer, @Nullable String subject, @Nullable Schema reader, Transcoder transcoder) {}

  private record Refusal(BadValueException fault, long at) {}

  private final Registry registry;
  private final ReaderSchemas readers;
  private final LongSupplier nanos;

  // Apart, so that garbage with ever new ids cannot push out the schemas in use.
  private final Map<Integer, Known> known = new Recent<>(CAPACITY);
  private final Map<Integer, Refusal> refused = new Recent<>(CAPACITY);

  Transcoders(Registry registry, List<String> subjects, LongSupplier nanos) {
    this.registry = registry;
    this.readers = new ReaderSchemas(registry, subjects, nanos);
    this.nanos = nanos;
  }

  @SuppressWarnings("ReferenceEquality") // Comparing schemas would slow every record.
  Transcoder of(int id) throws BadValueException, UnavailableException {
    Known entry = known.get(id);
    if (entry == null) {
      return load(id);
    }
    Schema reader = readerOf(entry.subject(), entry.writer());
    return reader == entry.reader()
        ? entry.transcoder()
        : compile(id, entry.writer(), entry.subject(), reader);
  }

  private Transcoder load(int id) throws BadValueException, UnavailableException {
    Refusal refusal = refused.get(id);
    if (refusal != null && nanos.getAsLong() - refusal.at() < REFUSAL.toNanos()) {
      throw refusal.fault();
    }
    try {
      Schema writer = registry.schema(id);
      String subject = readers.subjectOf(id, writer);
      return compile(id, writer, subject, readerOf(subject, writer));
    } catch (BadValueException e) {
      refused.put(id, new Refusal(e, nanos.getAsLong()));
      throw e;
    }
  }

  private @Nullable Schema readerOf(@Nullable String subject, Schema writer)
      throws UnavailableException {
    return subject == null ? null : readers.readerOf(subject, writer);
  }

  private Transcoder compile(
      int id, Schema writer, @Nullable String subject, @Nullable Schema reader)
      throws BadValueException {
    known.remove(id);
    Transcoder transcoder = SchemaCompiler.compile(writer, reader);
    known.put(id, new Known(writer, subject, reader, transcoder));
    return transcoder;
  }
}
