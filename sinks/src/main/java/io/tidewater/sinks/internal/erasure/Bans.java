package io.tidewater.sinks.internal.erasure;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.internal.Layout;
import io.tidewater.sinks.internal.RowTypes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.flink.RowDataWrapper;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The subjects that a table must not hold. They are in its properties, which a rollback leaves
 * alone and which every commit is checked against. For use by one thread.
 */
public final class Bans {
  /** So many take 3 MB of the table's metadata. */
  public static final int MAX_SUBJECTS = 100_000;

  public static final Bans NONE = new Bans(0, Map.of(), null);

  private static final String PREFIX = "tidewater.erased.";
  private static final String VERSION = PREFIX + "version";
  private static final String GENERATION = PREFIX + "generation";
  private static final String SWEPT = PREFIX + "swept";
  private static final String SECRET_CHECK = PREFIX + "secret-check";
  private static final Pattern SUBJECTS =
      Pattern.compile("tidewater\\.erased\\.(\\d{1,9})\\.\\d+\\.\\d+");

  /** A Hive metastore takes 4,000 characters in a property. */
  private static final int SUBJECTS_IN_PROPERTY = 120;

  private final long generation;
  private final Map<Integer, Set<String>> hashes;
  private final @Nullable SubjectHasher hasher;

  private Bans(long generation, Map<Integer, Set<String>> hashes, @Nullable SubjectHasher hasher) {
    this.generation = generation;
    this.hashes = hashes;
    this.hasher = hasher;
  }

  /** How many erasures the table has seen. */
  public static long generation(Map<String, String> properties) {
    return Long.parseLong(properties.getOrDefault(GENERATION, "0"));
  }

  /** The last erasure whose subjects no live file has any more. */
  public static long swept(Map<String, String> properties) {
    return Long.parseLong(properties.getOrDefault(SWEPT, "0"));
  }

  /** Records that no live file has any of these subjects. */
  public void markSwept(Table table) {
    if (swept(table.properties()) < generation) {
      table.updateProperties().set(SWEPT, Long.toString(generation)).commit();
    }
  }

  /** Reads them, and throws {@link TableConflictException} if the secret is not theirs. */
  public static Bans of(String table, Map<String, String> properties, Secret secret) {
    if (generation(properties) == 0) {
      return NONE;
    }
    if (!"1".equals(properties.get(VERSION))) {
      throw new TableConflictException(
          "Table %s records its erasures in format version %s, and this release reads only 1."
              .formatted(table, properties.get(VERSION)));
    }
    SubjectHasher hasher = secret.text().isEmpty() ? null : new SubjectHasher(secret);
    if (hasher == null || !hasher.hash(SECRET_CHECK).equals(properties.get(SECRET_CHECK))) {
      throw new TableConflictException(
          "Subjects were erased from table %s, and keeping them out takes the secret that they were erased with. Set TIDEWATER_SECRET to it. Nothing is lost."
              .formatted(table));
    }
    Map<Integer, Set<String>> hashes = new HashMap<>();
    properties.forEach(
        (name, value) -> {
          Matcher subjects = SUBJECTS.matcher(name);
          if (subjects.matches()) {
            hashes
                .computeIfAbsent(Integer.parseInt(subjects.group(1)), unused -> new HashSet<>())
                .addAll(List.of(value.split(",", -1)));
          }
        });
    return new Bans(generation(properties), hashes, hasher);
  }

  /** These, or the table's if it has seen another erasure. */
  public Bans refreshed(Table table, Layout layout) {
    return generation(table.properties()) == generation
        ? this
        : of(layout.tableName(), table.properties(), layout.secret());
  }

  /**
   * The properties that add these subjects of a column. The generation rises even if none is new.
   */
  public Map<String, String> adding(int fieldId, List<String> subjects, Secret secret) {
    List<String> fresh =
        subjects.stream()
            .distinct()
            .filter(hash -> !hashes.getOrDefault(fieldId, Set.of()).contains(hash))
            .toList();
    if (fresh.size() + hashes.values().stream().mapToInt(Set::size).sum() > MAX_SUBJECTS) {
      throw new TableConflictException(
          String.format(
              Locale.ROOT,
              "A table keeps at most %,d erased subjects. Once Kafka no longer has the oldest, unset their %s<field>.<erasure>.* properties.",
              MAX_SUBJECTS,
              PREFIX));
    }
    Map<String, String> properties = new HashMap<>();
    properties.put(VERSION, "1");
    properties.put(GENERATION, Long.toString(generation + 1));
    properties.put(SECRET_CHECK, new SubjectHasher(secret).hash(SECRET_CHECK));
    for (int first = 0; first < fresh.size(); first += SUBJECTS_IN_PROPERTY) {
      properties.put(
          PREFIX + fieldId + "." + (generation + 1) + "." + first,
          String.join(
              ",", fresh.subList(first, Math.min(fresh.size(), first + SUBJECTS_IN_PROPERTY))));
    }
    return properties;
  }

  public long generation() {
    return generation;
  }

  public Set<Integer> fieldIds() {
    return hashes.keySet();
  }

  /** Whether one of Iceberg's internal values is a subject of this column. */
  public boolean has(int fieldId, @Nullable Object value) {
    return value != null
        && hasher != null
        && hashes.getOrDefault(fieldId, Set.of()).contains(hasher.hash(value));
  }

  /** For the sink's rows of these columns. */
  public Predicate<RowData> inRows(Schema columns) {
    if (hashes.isEmpty()) {
      return row -> false;
    }
    RowDataWrapper wrapper = new RowDataWrapper(RowTypes.rowType(columns), columns.asStruct());
    Predicate<StructLike> test = in(columns);
    return row -> test.test(wrapper.wrap(row));
  }

  /** For Iceberg's generic records of these columns. */
  public Predicate<Record> inRecords(Schema columns) {
    InternalRecordWrapper wrapper = new InternalRecordWrapper(columns.asStruct());
    Predicate<StructLike> test = in(columns);
    return record -> test.test(wrapper.wrap(record));
  }

  private Predicate<StructLike> in(Schema columns) {
    Map<Integer, List<Integer>> paths = new HashMap<>();
    findPaths(columns.asStruct(), List.of(), paths);
    return row -> {
      for (Map.Entry<Integer, List<Integer>> path : paths.entrySet()) {
        Object value = row;
        for (int position : path.getValue()) {
          value = value == null ? null : ((StructLike) value).get(position, Object.class);
        }
        if (has(path.getKey(), value)) {
          return true;
        }
      }
      return false;
    };
  }

  private void findPaths(
      Types.StructType struct, List<Integer> above, Map<Integer, List<Integer>> paths) {
    for (int i = 0; i < struct.fields().size(); i++) {
      NestedField field = struct.fields().get(i);
      List<Integer> path = Stream.concat(above.stream(), Stream.of(i)).toList();
      if (field.type().isStructType()) {
        findPaths(field.type().asStructType(), path, paths);
      } else if (hashes.containsKey(field.fieldId())) {
        paths.put(field.fieldId(), path);
      }
    }
  }
}
