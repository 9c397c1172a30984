package io.tidewater.operators.format.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.Payload;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a change says of each field, before any is read into a column. So a change that is a dead
 * letter has an outline too. This is public only for Tidewater's own jobs.
 *
 * @param op c, u, d or r
 * @param lsn its place in PostgreSQL's log, or {@link #NO_LSN}
 * @param committedAt in epoch milliseconds, or {@code Decoded.NO_EVENT_TIME}
 */
public record ChangeOutline(
    String op, boolean isPostgres, long lsn, long committedAt, Fields before, Fields after) {
  public static final long NO_LSN = -1;

  /** What a field contains. */
  public enum Kind {
    NULL,
    /** What Debezium makes up for a required column that the log lacks: zero, or empty. */
    ZERO,
    MARKER,
    SCALAR,
    NESTED
  }

  /**
   * A field's value.
   *
   * @param bytes about how much room it takes in PostgreSQL, uncompressed
   */
  public record Value(Kind kind, long bytes, Payload value) {
    /** Whether the database cannot have left it out of its log. */
    public boolean isLogged() {
      return kind == Kind.SCALAR || kind == Kind.NESTED;
    }

    /** Its JSON. */
    public String text() {
      return UTF_8.decode(value.toJson()).toString();
    }
  }

  /** The fields of a row or a key, by their {@link #fold folded} names. */
  public record Fields(Map<String, Value> byName) {
    public static final Fields NONE = new Fields(Map.of());

    /** Columns match fields whatever their case. */
    public static String fold(String name) {
      return name.toLowerCase(Locale.ROOT);
    }

    /** Whether the field is there, and of this kind. */
    public boolean is(String name, Kind kind) {
      Value value = byName.get(name);
      return value != null && value.kind == kind;
    }

    /** The names of the fields of this kind. */
    public Set<String> ofKind(Kind kind) {
      return byName.keySet().stream()
          .filter(name -> is(name, kind))
          .collect(Collectors.toUnmodifiableSet());
    }

    /** Whether it has more than a key, as an old row has under {@code REPLICA IDENTITY FULL}. */
    public boolean hasMoreThan(Collection<String> key) {
      long logged =
          byName.entrySet().stream()
              .filter(field -> field.getValue().isLogged() && !key.contains(field.getKey()))
              .count();
      return logged > (key.isEmpty() ? 1 : 0);
    }
  }

  public boolean isCreate() {
    return op.equals("c");
  }

  public boolean isUpdate() {
    return op.equals("u");
  }

  public boolean isDelete() {
    return op.equals("d");
  }

  /** The fields of the row that it writes or deletes. */
  public Fields row() {
    return isDelete() ? before : after;
  }

  /** The fields that are left out as unchanged, and that the old row does not give. */
  public Set<String> leftOut() {
    return after.ofKind(Kind.MARKER).stream()
        .filter(name -> !(before.byName.containsKey(name) && before.byName.get(name).isLogged()))
        .collect(Collectors.toUnmodifiableSet());
  }

  /**
   * Whether this was logged with the other or after it, as far as PostgreSQL's numbers tell. A
   * restored database goes on from a lower number, but at a later time.
   */
  public boolean isNotBefore(ChangeOutline other) {
    return lsn != NO_LSN
        && other.lsn != NO_LSN
        && lsn >= other.lsn
        && committedAt >= other.committedAt;
  }
}
