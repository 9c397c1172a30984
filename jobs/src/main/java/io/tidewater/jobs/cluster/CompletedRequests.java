package io.tidewater.jobs.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.pipeline.RefusedException;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;

/**
 * The completed requests of one kind of job. They are table properties, so they survive rollbacks
 * and snapshot expiry. Each request has its own property, so that two jobs never overwrite each
 * other.
 */
record CompletedRequests(Table table, String job) {
  static final int KEPT = 50;

  /**
   * When the request was done, if it was.
   *
   * @throws RefusedException if it was done with other arguments
   */
  Optional<Instant> find(String id, String arguments) {
    String entry = table.properties().get(prefix() + digest(id));
    if (entry == null) {
      return Optional.empty();
    }
    if (!entry.endsWith(";" + digest(arguments))) {
      throw new RefusedException(
          "Nothing was done: this request id was used at %s for a `%s` with other arguments or subjects. Give another id; with the chart, change %2$s.nonce."
              .formatted(timeIn(entry), job));
    }
    return Optional.of(timeIn(entry));
  }

  /** Records the request, and forgets the oldest past {@link #KEPT}. */
  void add(String id, String arguments, Instant now) {
    String name = prefix() + digest(id);
    UpdateProperties update = table.updateProperties();
    table.properties().entrySet().stream()
        .filter(other -> other.getKey().startsWith(prefix()) && !other.getKey().equals(name))
        .sorted(
            Map.Entry.comparingByValue(Comparator.comparing(CompletedRequests::timeIn).reversed()))
        .skip(KEPT - 1)
        .forEach(oldest -> update.remove(oldest.getKey()));
    update.set(name, now.toEpochMilli() + ";" + digest(arguments)).commit();
  }

  private String prefix() {
    return "tidewater.request.v1." + job + ".";
  }

  private static Instant timeIn(String entry) {
    return Instant.ofEpochMilli(Long.parseLong(entry.substring(0, entry.indexOf(';'))));
  }

  private static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }
}
