package io.tidewater.sinks.internal.erasure;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.settings.ErasureSecret;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;

/**
 * How a table records its erasures. Its properties, which a rollback leaves alone and which every
 * commit is checked against, count them and name the {@link BanTable}. In version 1 they held the
 * hashes themselves.
 */
public final class BanRecord {
  /** What the name of the table of hashes has after that of the table which they are about. */
  public static final String SUFFIX = "_erasures";

  private static final String PREFIX = "tidewater.erased.";

  /** The property with that table's name. */
  public static final String TABLE = PREFIX + "table";

  static final String GENERATION = PREFIX + "generation";
  static final String SWEPT = PREFIX + "swept";
  static final String EFFECTIVE = PREFIX + "effective";
  private static final String VERSION = PREFIX + "version";
  private static final String COUNT = PREFIX + "subjects";
  private static final String SECRET_CHECK = PREFIX + "secret-check";
  private static final Pattern SUBJECTS_OF_VERSION_1 =
      Pattern.compile("tidewater\\.erased\\.(\\d{1,9})\\.\\d+\\.\\d+");

  private BanRecord() {}

  /**
   * Bans these subjects of a column: first in the table of hashes, and then in the properties. The
   * generation rises even if none is new.
   *
   * @param store the name of the table of hashes, unless the table has recorded one
   */
  public static void add(
      Catalog catalog,
      Table table,
      String store,
      int fieldId,
      List<String> subjects,
      ErasureSecret secret) {
    Map<String, String> properties = table.properties();
    var unused = read(table, catalog::loadTable, secret);
    String name = properties.getOrDefault(TABLE, store);
    BanTable companion = BanTable.ensure(catalog, TableIdentifier.parse(name));
    String tableId = table.uuid().toString();
    Map<Integer, SubjectHashes> stored = companion.read(tableId);

    Map<Integer, Set<String>> fresh = inProperties(properties);
    fresh.computeIfAbsent(fieldId, id -> new LinkedHashSet<>()).addAll(subjects);
    fresh.forEach(
        (id, hashes) -> hashes.removeIf(stored.getOrDefault(id, new SubjectHashes())::contains));
    long added = fresh.values().stream().mapToLong(Set::size).sum();
    if (added > 0) {
      companion.add(tableId, fresh);
    }

    String count = Long.toString(count(stored) + added);
    long generation = BannedSubjects.generation(properties) + 1;
    // A call that crashed may have stored its hashes, and not yet counted them.
    boolean isNews = added > 0 || !count.equals(properties.get(COUNT));
    UpdateProperties update = table.updateProperties();
    properties.keySet().stream()
        .filter(SUBJECTS_OF_VERSION_1.asMatchPredicate())
        .forEach(update::remove);
    update
        .set(VERSION, "2")
        .set(TABLE, name)
        .set(COUNT, count)
        .set(GENERATION, Long.toString(generation))
        .set(EFFECTIVE, Long.toString(isNews ? generation : ErasureCounts.effective(properties)))
        .set(SECRET_CHECK, new SubjectHasher(secret).hash(SECRET_CHECK))
        .commit();
  }

  /** The table's subjects, by the field id of their column. */
  public static Map<Integer, SubjectHashes> read(
      Table table, Function<TableIdentifier, Table> catalog, ErasureSecret secret) {
    Map<String, String> properties = table.properties();
    if (BannedSubjects.generation(properties) == 0) {
      return Map.of();
    }
    requireReadable(table.name(), properties, secret);
    if ("2".equals(properties.get(VERSION))) {
      return inCompanion(table, catalog);
    }
    Map<Integer, SubjectHashes> hashes = new HashMap<>();
    inProperties(properties)
        .forEach(
            (id, ofField) ->
                ofField.forEach(hashes.computeIfAbsent(id, unused -> new SubjectHashes())::add));
    return hashes;
  }

  /** Throws {@link ConflictException} if the table has erasures that this secret cannot read. */
  private static void requireReadable(
      String table, Map<String, String> properties, ErasureSecret secret) {
    String version = properties.get(VERSION);
    if (!"1".equals(version) && !"2".equals(version)) {
      throw ConflictException.of(
          "Table %s records its erasures in format version %s, and this release reads only 1 and 2."
              .formatted(table, version));
    }
    if (secret.text().isEmpty()
        || !new SubjectHasher(secret).hash(SECRET_CHECK).equals(properties.get(SECRET_CHECK))) {
      throw ConflictException.of(
          "Subjects were erased from table %s, and keeping them out takes the secret that they were erased with. Set TIDEWATER_SECRET to it. Nothing is lost."
              .formatted(table));
    }
  }

  private static Map<Integer, SubjectHashes> inCompanion(
      Table table, Function<TableIdentifier, Table> catalog) {
    String name = table.properties().getOrDefault(TABLE, table.name() + SUFFIX);
    long expected = Long.parseLong(table.properties().getOrDefault(COUNT, "0"));
    Map<Integer, SubjectHashes> hashes;
    try {
      hashes =
          new BanTable(catalog.apply(TableIdentifier.parse(name))).read(table.uuid().toString());
    } catch (NoSuchTableException missing) {
      hashes = Map.of();
    }
    if (count(hashes) < expected) {
      throw ConflictException.of(
          "Table %s should hold %d subjects that were erased from table %s, but is missing or has only %d, so they could come back. Restore it, or if it was renamed, set the table property %s to its name. To lift the missing bans, set %s to %d."
              .formatted(name, expected, table.name(), count(hashes), TABLE, COUNT, count(hashes)));
    }
    return hashes;
  }

  private static Map<Integer, Set<String>> inProperties(Map<String, String> properties) {
    Map<Integer, Set<String>> hashes = new HashMap<>();
    properties.forEach(
        (name, value) -> {
          Matcher subjects = SUBJECTS_OF_VERSION_1.matcher(name);
          if (subjects.matches()) {
            hashes
                .computeIfAbsent(Integer.parseInt(subjects.group(1)), id -> new LinkedHashSet<>())
                .addAll(List.of(value.split(",", -1)));
          }
        });
    return hashes;
  }

  private static long count(Map<Integer, SubjectHashes> hashes) {
    return hashes.values().stream().mapToLong(SubjectHashes::size).sum();
  }
}
