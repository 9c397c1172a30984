package io.tidewater.operators.format.internal.avro;

import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.LruMap;
import io.tidewater.operators.format.internal.registry.RegisteredSchema;
import io.tidewater.operators.format.internal.registry.Registry;
import io.tidewater.operators.format.internal.registry.SchemaId;
import io.tidewater.operators.format.internal.registry.SubjectNames;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the latest version of the subjects that writers' schemas belong to. Records can be read
 * without it, so only an outage of the whole registry makes them wait for it.
 */
final class ReaderSchemas {
  static final Duration REFRESH = Duration.ofMinutes(1);

  private static final Logger LOG = LoggerFactory.getLogger(ReaderSchemas.class);
  private static final int MAX_FOREIGN_SUBJECTS = 10;
  private static final int FIRST_ATTEMPTS = 3;

  private static final class Latest {
    @Nullable RegisteredSchema version;
    long askedAt;
  }

  /** Follows the reader of one writer's schema. */
  final class Follower {
    private final SchemaId id;
    private final RegisteredSchema writer;
    private final List<String> ownSubjects;
    private @Nullable String subject;
    private long searchedAt;

    private Follower(SchemaId id, RegisteredSchema writer, List<String> ownSubjects) {
      this.id = id;
      this.writer = writer;
      this.ownSubjects = ownSubjects;
    }

    /** The same instance until the subject changes. */
    @Nullable RegisteredSchema reader() {
      if (subject == null && isDue(searchedAt)) {
        trySearch();
      }
      return subject == null ? null : matching(latest(subject), writer);
    }

    /** False if the registry failed. The writer may be the latest version, so it asks afresh. */
    private boolean trySearch() {
      try {
        for (String candidate : candidates()) {
          if (matching(ask(candidate), writer) != null) {
            subject = candidate;
            break;
          }
        }
        return true;
      } catch (UnavailableException e) {
        LOG.warn("Found no latest version for schema {}: {}", id, e.getMessage());
        return false;
      } finally {
        searchedAt = nanos.getAsLong();
      }
    }

    // Equal schemas share an id, so other topics' subjects may hold it too.
    private List<String> candidates() throws UnavailableException {
      List<String> holders = registry.subjectsOf(id, writer.askedUnder());
      if (holders.isEmpty()) {
        return ownSubjects.stream().map(own -> SubjectNames.beside(writer.subject(), own)).toList();
      }
      List<String> own =
          ownSubjects.stream()
              .flatMap(
                  name ->
                      holders.stream()
                          .filter(
                              each ->
                                  each.equals(name)
                                      || SubjectNames.withoutContext(each).equals(name)))
              .toList();
      return own.isEmpty() ? holders.stream().limit(MAX_FOREIGN_SUBJECTS).toList() : own;
    }
  }

  private final Registry registry;
  private final LongSupplier nanos;
  private final Map<String, Latest> bySubject = new LruMap<>(CompiledSchemas.CAPACITY);

  ReaderSchemas(Registry registry, LongSupplier nanos) {
    this.registry = registry;
    this.nanos = nanos;
  }

  /**
   * Finds the subject whose latest version reads the writer's records. Null if they take no reader.
   *
   * @throws UnavailableException if the registry no longer gives the writer's schema either
   */
  @Nullable Follower follow(SchemaId id, RegisteredSchema writer, List<String> ownSubjects)
      throws UnavailableException {
    if (ownSubjects.isEmpty() || writer.schema().getType() != Schema.Type.RECORD) {
      return null;
    }
    Follower follower = new Follower(id, writer, ownSubjects);
    for (int attempt = 1; !follower.trySearch(); attempt++) {
      registry.requireAnswer(id, writer.askedUnder());
      if (attempt == FIRST_ATTEMPTS) {
        break;
      }
      registry.pause();
    }
    return follower;
  }

  private Latest latest(String subject) {
    Latest latest = bySubject.get(subject);
    if (latest != null && !isDue(latest.askedAt)) {
      return latest;
    }
    try {
      return ask(subject);
    } catch (UnavailableException e) {
      LOG.warn("Continuing with the known version of {}: {}", subject, e.getMessage());
      return asked(subject);
    }
  }

  private Latest ask(String subject) throws UnavailableException {
    RegisteredSchema version = registry.latest(subject);
    Latest latest = asked(subject);
    if (version == null || !version.isLike(latest.version)) {
      latest.version = version;
    }
    return latest;
  }

  private Latest asked(String subject) {
    Latest latest = bySubject.computeIfAbsent(subject, unused -> new Latest());
    latest.askedAt = nanos.getAsLong();
    return latest;
  }

  private boolean isDue(long askedAt) {
    return nanos.getAsLong() - askedAt >= REFRESH.toNanos();
  }

  private static @Nullable RegisteredSchema matching(Latest latest, RegisteredSchema writer) {
    RegisteredSchema reader = latest.version;
    return reader != null && SchemaMatching.isSameRecord(writer.schema(), reader.schema())
        ? reader
        : null;
  }
}
