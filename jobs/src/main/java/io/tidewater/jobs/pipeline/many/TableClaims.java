package io.tidewater.jobs.pipeline.many;

import io.tidewater.sinks.model.TombstoneTable;
import io.tidewater.sinks.upkeep.Erasure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives out the names of tables, so that no two routes ever share one. */
final class TableClaims {
  /**
   * Room is left for the suffixes within the 255 characters that catalogs and file systems allow.
   */
  static final int MAX_PART_LENGTH = 200;

  private static final List<String> COMPANIONS =
      List.of(TombstoneTable.SUFFIX, Erasure.TABLE_SUFFIX);

  /** What sets a route apart. Its topics do not, since they come and go. */
  record RouteKey(int entry, List<String> captures, @Nullable String text) {}

  private final int limit;
  private final Map<String, String> ownerByLowerCaseName = new HashMap<>();
  private final Set<RouteKey> admitted = new HashSet<>();

  TableClaims(int limit) {
    this.limit = limit;
  }

  /** Whether this is the name of a table that belongs to another. */
  static boolean isCompanion(String name) {
    return COMPANIONS.stream().anyMatch(lowerCase(name)::endsWith);
  }

  /** Holds the names of a table that exists, whatever the limit is now. */
  void keep(TableEntry entry, List<String> captures, @Nullable String text) {
    List<String> tables = entry.tables(captures, text);
    if (rivalOf(tables).isEmpty()) {
      admit(new RouteKey(entry.index(), captures, text), tables);
    }
  }

  /** The route, if it has its names already or can get them. */
  Placement claim(
      TableEntry entry, List<String> captures, @Nullable String text, List<String> topics) {
    boolean isFixed = entry.name().isFixed();
    Optional<String> fault =
        Stream.concat(captures.stream(), Stream.ofNullable(text))
            .flatMap(each -> NameText.faultIn(each).stream())
            .findFirst();
    if (fault.isPresent()) {
      return unnameable(entry, topics, fault.get());
    }
    List<String> tables = entry.tables(captures, text);
    var route = new TableRoute(tables.get(0), entry.index(), topics, text);
    var key = new RouteKey(entry.index(), captures, text);
    if (admitted.contains(key)) {
      return route;
    }
    if (!isFixed
        && tables.stream()
            .flatMap(name -> Stream.of(name.split("\\.", -1)))
            .anyMatch(part -> part.length() > MAX_PART_LENGTH)) {
      return unnameable(
          entry,
          topics,
          "A part of the table's name would be longer than " + MAX_PART_LENGTH + " characters.");
    }
    if (!isFixed && tables.stream().anyMatch(TableClaims::isCompanion)) {
      return unnameable(
          entry,
          topics,
          "Names that end in "
              + String.join(" or ", COMPANIONS)
              + " are kept for Tidewater's own tables.");
    }
    Optional<String> rival = rivalOf(tables);
    if (rival.isPresent()) {
      return refusal(
          entry,
          topics,
          TableRefusal.Cause.COLLISION,
          rival.get() + ". Give one of the two an entry with another table.name.");
    }
    if (!isFixed && admitted.size() >= limit) {
      return refusal(
          entry,
          topics,
          TableRefusal.Cause.FULL,
          "The pipeline has reached its limit of " + limit + " tables. Raise max-tables.");
    }
    admit(key, tables);
    return route;
  }

  static TableRefusal unnameable(TableEntry entry, List<String> topics, String fault) {
    return refusal(
        entry,
        topics,
        TableRefusal.Cause.UNNAMEABLE,
        fault + " Give these records an entry with a fixed table.name.");
  }

  /** Its name is never that of a route, which a collision would otherwise give it. */
  static TableRefusal refusal(
      TableEntry entry, List<String> topics, TableRefusal.Cause cause, String reason) {
    return new TableRefusal(
        entry.name().text() + (topics.isEmpty() ? "" : " for " + topics.get(0)),
        entry.index(),
        topics,
        cause,
        reason);
  }

  private Optional<String> rivalOf(List<String> tables) {
    Set<String> own = new HashSet<>();
    for (String name : withCompanions(tables)) {
      String owner =
          own.add(lowerCase(name)) ? ownerByLowerCaseName.get(lowerCase(name)) : tables.get(0);
      if (owner != null) {
        return Optional.of(
            owner.equalsIgnoreCase(name)
                ? "The table " + owner + " is already taken by another entry, topic or text"
                : "The name " + name + " is already taken by the table " + owner);
      }
    }
    return Optional.empty();
  }

  private void admit(RouteKey key, List<String> tables) {
    admitted.add(key);
    withCompanions(tables)
        .forEach(name -> ownerByLowerCaseName.put(lowerCase(name), tables.get(0)));
  }

  private static List<String> withCompanions(List<String> tables) {
    List<String> names = new ArrayList<>(tables);
    tables.forEach(table -> COMPANIONS.forEach(suffix -> names.add(table + suffix)));
    return names;
  }

  /** Some catalogs ignore case. */
  private static String lowerCase(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
