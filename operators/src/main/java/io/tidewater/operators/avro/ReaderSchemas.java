package io.tidewater.operators.avro;

import io.tidewater.operators.decode.UnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the latest version of the subjects that writers' schemas belong to. */
final class ReaderSchemas {
  static final Duration REFRESH = Duration.ofMinutes(1);

  private static final Logger LOG = LoggerFactory.getLogger(ReaderSchemas.class);
  private static final int MAX_FOREIGN_SUBJECTS = 10;

  private static final class Latest {
    Optional<Schema> schema = Optional.empty();
    long askedAt;
  }

  private final Registry registry;
  private final List<String> ownSubjects;
  private final LongSupplier nanos;
  private final Map<String, Latest> bySubject = new Recent<>(Transcoders.CAPACITY);

  ReaderSchemas(Registry registry, List<String> ownSubjects, LongSupplier nanos) {
    this.registry = registry;
    this.ownSubjects = ownSubjects;
    this.nanos = nanos;
  }

  /**
   * The subject whose latest version reads the writer's records, if any. A writer that is met for
   * the first time may be that version, so the registry is asked afresh.
   */
  @Nullable String subjectOf(int id, Schema writer) throws UnavailableException {
    if (ownSubjects.isEmpty() || writer.getType() != Schema.Type.RECORD) {
      return null;
    }
    for (String subject : candidates(id)) {
      if (matching(ask(subject), writer) != null) {
        return subject;
      }
    }
    return null;
  }

  /** The same instance until the subject changes. */
  @Nullable Schema readerOf(String subject, Schema writer) throws UnavailableException {
    Latest latest = bySubject.get(subject);
    if (latest == null) {
      latest = ask(subject);
    } else if (nanos.getAsLong() - latest.askedAt >= REFRESH.toNanos()) {
      try {
        ask(subject);
      } catch (UnavailableException e) {
        latest.askedAt = nanos.getAsLong();
        LOG.warn("Going on with the known version of {}: {}", subject, e.getMessage());
      }
    }
    return matching(latest, writer);
  }

  // Equal schemas share an id, so other topics' subjects may hold it too.
  private List<String> candidates(int id) throws UnavailableException {
    List<String> holders = registry.subjectsOf(id);
    if (holders.isEmpty()) {
      return ownSubjects;
    }
    List<String> own = ownSubjects.stream().filter(holders::contains).toList();
    return own.isEmpty() ? holders.stream().limit(MAX_FOREIGN_SUBJECTS).toList() : own;
  }

  private Latest ask(String subject) throws UnavailableException {
    Optional<Schema> schema = registry.latest(subject);
    Latest latest = bySubject.computeIfAbsent(subject, unused -> new Latest());
    // Schema.equals overlooks aliases.
    if (!schema.map(Schema::toString).equals(latest.schema.map(Schema::toString))) {
      latest.schema = schema;
    }
    latest.askedAt = nanos.getAsLong();
    return latest;
  }

  private static @Nullable Schema matching(Latest latest, Schema writer) {
    Schema reader = latest.schema.orElse(null);
    return reader != null && Counterparts.isSameRecord(writer, reader) ? reader : null;
  }
}
