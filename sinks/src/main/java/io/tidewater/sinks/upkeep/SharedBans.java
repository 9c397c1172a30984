package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.erasure.BanRecord;
import io.tidewater.sinks.internal.erasure.BanTable;
import io.tidewater.sinks.internal.erasure.SubjectHasher;
import io.tidewater.sinks.internal.erasure.SubjectHashes;
import io.tidewater.sinks.internal.settings.ErasureSecret;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Subjects that are banned from many tables, including some that do not exist yet. They are kept as
 * labelled lists of hashes, in tables like those that {@link Erasure} keeps beside each table. For
 * use by one thread.
 */
@Internal
public final class SharedBans {
  private static final String PREFIX = "tidewater.shared-bans.v1.";
  private static final String LIST = PREFIX + "list.";
  private static final String SECRET_CHECK = PREFIX + "secret-check";

  /** A list's subjects, which must be values as {@link Erasure} takes them. */
  public record Values(Type type, List<Object> values) {}

  private final Catalog catalog;
  private final ErasureSecret secret;
  private final Map<String, List<SubjectHashes>> lists = new TreeMap<>();

  private SharedBans(Catalog catalog, ErasureSecret secret) {
    this.catalog = catalog;
    this.secret = secret;
  }

  /**
   * All that those of the tables hold which exist.
   *
   * @throws io.tidewater.sinks.TableConflictException if they hold some, under another secret
   */
  public static SharedBans read(Catalog catalog, List<TableIdentifier> stores, String secret) {
    var bans = new SharedBans(catalog, new ErasureSecret(secret));
    for (TableIdentifier name : stores) {
      Table store = Catalogs.find(catalog, name).orElse(null);
      if (store != null && store.properties().containsKey(SECRET_CHECK)) {
        requireSecret(store, bans.secret);
        Map<Integer, SubjectHashes> stored = new BanTable(store).read(store.uuid().toString());
        idsIn(store)
            .forEach(
                (label, id) ->
                    bans.lists
                        .computeIfAbsent(label, unused -> new ArrayList<>())
                        .addAll(Stream.ofNullable(stored.get(id)).toList()));
      }
    }
    return bans;
  }

  /** Adds subjects to the lists with these labels. It creates the table if need be. */
  public static void add(
      Catalog catalog, TableIdentifier name, Map<String, Values> lists, String secretText) {
    var secret = new ErasureSecret(secretText);
    Map<String, List<String>> hashes = new HashMap<>();
    lists.forEach(
        (label, list) -> hashes.put(label, Erasure.hashesOf(list.type, list.values, secret)));
    addHashes(catalog, name, hashes, secret);
  }

  /**
   * Adds all of these subjects to the lists of another table, which it creates if there are any.
   */
  public void copyTo(TableIdentifier name) {
    Map<String, List<String>> hashes = new HashMap<>();
    lists.forEach(
        (label, parts) ->
            hashes.put(label, parts.stream().flatMap(SubjectHashes::stream).toList()));
    if (!hashes.isEmpty()) {
      addHashes(catalog, name, hashes, secret);
    }
  }

  private static void addHashes(
      Catalog catalog,
      TableIdentifier name,
      Map<String, List<String>> lists,
      ErasureSecret secret) {
    var unused = BanTable.ensure(catalog, name);
    Table store = catalog.loadTable(name);
    requireSecret(store, secret);
    Map<Integer, SubjectHashes> stored = new BanTable(store).read(store.uuid().toString());
    Map<String, Integer> ids = idsIn(store);
    Map<Integer, List<String>> fresh = new HashMap<>();
    UpdateProperties update = store.updateProperties().set(SECRET_CHECK, checkOf(secret));
    lists.forEach(
        (label, list) -> {
          // An id follows from its label, so that two erasures at once agree.
          int id = label.hashCode() & Integer.MAX_VALUE;
          while (!ids.containsKey(label) && ids.containsValue(id)) {
            id = (id + 1) & Integer.MAX_VALUE;
          }
          id = ids.merge(label, id, (known, guessed) -> known);
          update.set(LIST + id, label);
          SubjectHashes known = stored.get(id);
          fresh.put(
              id,
              list.stream()
                  .distinct()
                  .filter(hash -> known == null || !known.contains(hash))
                  .toList());
        });
    update.commit();
    if (fresh.values().stream().anyMatch(hashes -> !hashes.isEmpty())) {
      new BanTable(store).add(store.uuid().toString(), fresh);
    }
  }

  /** Those of all lists. */
  public Set<String> labels() {
    return lists.keySet();
  }

  /** Tells the subjects of a list of strings. */
  public Predicate<String> textsOf(String label) {
    var hasher = new SubjectHasher(secret);
    List<SubjectHashes> parts = lists.getOrDefault(label, List.of());
    return text -> {
      String hash = hasher.hash(text);
      return parts.stream().anyMatch(part -> part.contains(hash));
    };
  }

  /** Bans the subjects of these lists from a column, unless they are already. It removes no row. */
  public void imposeOn(String table, int fieldId, List<String> labels) {
    SubjectHashes own =
        BanRecord.read(catalog.loadTable(TableIdentifier.parse(table)), catalog::loadTable, secret)
            .get(fieldId);
    List<String> missing =
        labels.stream()
            .flatMap(label -> lists.getOrDefault(label, List.of()).stream())
            .flatMap(SubjectHashes::stream)
            .filter(hash -> own == null || !own.contains(hash))
            .distinct()
            .toList();
    if (!missing.isEmpty()) {
      // A ban needs no scratch directory.
      new Erasure(catalog, table, fieldId, List.of(), secret.text(), Path.of("")).banAlso(missing);
    }
  }

  private static Map<String, Integer> idsIn(Table store) {
    Map<String, Integer> ids = new HashMap<>();
    PropertyUtil.propertiesWithPrefix(store.properties(), LIST)
        .forEach((id, label) -> ids.put(label, Integer.valueOf(id)));
    return ids;
  }

  private static void requireSecret(Table store, ErasureSecret secret) {
    String check = store.properties().get(SECRET_CHECK);
    if (check != null && (secret.text().isEmpty() || !check.equals(checkOf(secret)))) {
      throw ConflictException.of(
          "Table %s lists subjects that were erased from the pipeline, and keeping them out takes the secret that they were erased with. Set TIDEWATER_SECRET to it. Nothing is lost."
              .formatted(store.name()));
    }
  }

  private static String checkOf(ErasureSecret secret) {
    return new SubjectHasher(secret).hash(SECRET_CHECK);
  }
}
