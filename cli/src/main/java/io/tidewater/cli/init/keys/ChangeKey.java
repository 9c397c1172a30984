package io.tidewater.cli.init.keys;

import io.tidewater.cli.init.fields.FieldNameWords;
import io.tidewater.cli.init.fields.SampleNode;
import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.cli.init.records.KafkaKeys;
import io.tidewater.cli.init.text.YamlWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a database table's primary key from its changes, or that the sample does not show one. */
public final class ChangeKey {
  private static final int MAX_FIELDS = 4;
  private static final String SEVERAL_TABLES =
      "The sample has changes of several tables, and each needs a pipeline of its own";
  private static final Step TOMBSTONE = new Step("tombstone", new Fields(Map.of()), null, "");

  private final List<Step> steps = new ArrayList<>();
  private final KafkaKeys kafkaKeys;
  private final boolean showsKafkaKeys;

  /**
   * One change.
   *
   * @param op empty if it is an insert or an update, and does not say which
   * @param row after the change, or before a delete
   * @param before the row before an update; an empty one if the database logged none, and null if
   *     the record would not say
   */
  public record Step(String op, Fields row, @Nullable Fields before, String table) {}

  /**
   * The likeliest key, which has no fields if none can be one.
   *
   * @param doubt why it is only offered; empty if the job is to use it
   */
  public record Choice(List<String> fields, String note, String doubt, String kafkaFormat) {
    public static Choice guessed(List<String> fields) {
      return new Choice(fields, "a guess: it must be the table's whole primary key", "", "json");
    }

    public Choice doubted(String why) {
      return new Choice(fields, note, why, kafkaFormat);
    }

    public boolean isSure() {
      return doubt.isEmpty();
    }

    public void writeJob(YamlWriter yaml) {
      if (isSure()) {
        yaml.line(0, "job: upsert", "mirrors the database's table");
      } else {
        yaml.comment(0, doubt + ". So each change becomes a row.");
        yaml.line(0, "job: ingest");
      }
    }

    public Optional<UpsertBlock> block(UnaryOperator<String> columnOf) {
      return fields.isEmpty()
          ? Optional.empty()
          : Optional.of(new UpsertBlock(fields.stream().map(columnOf).toList(), note));
    }

    public void write(UpsertBlock block, YamlWriter yaml) {
      if (isSure()) {
        block.write(yaml);
      } else {
        block.offer(yaml, "change the job to upsert");
      }
    }
  }

  /** Where the sample shows Kafka keys and there are none, the table has no primary key. */
  public ChangeKey(KafkaKeys kafkaKeys, boolean showsKafkaKeys) {
    this.kafkaKeys = kafkaKeys;
    this.showsKafkaKeys = showsKafkaKeys;
  }

  public void add(Step step) {
    steps.add(step);
  }

  public void addTombstone() {
    steps.add(TOMBSTONE);
  }

  /** For records that name their key. */
  public Choice named(List<String> key, List<String> candidates) {
    List<String> fields =
        key.stream()
            .flatMap(name -> candidates.stream().filter(name::equalsIgnoreCase).limit(1))
            .toList();
    Choice choice = new Choice(fields, "the source's primary key", "", "json");
    if (fields.size() < key.size()) {
      return choice.doubted("The primary key has a field that cannot key the rows");
    }
    return hasUnlikeTables() ? choice.doubted(SEVERAL_TABLES) : choice;
  }

  /**
   * Chooses.
   *
   * @param candidates the fields whose type a key may have, in the table's order
   * @param isNullable whether the schema lets a field be null, which no part of a primary key is
   */
  public Choice choose(List<String> candidates, Predicate<String> isNullable, String table) {
    Choice inKafka =
        kafkaKeys
            .match(candidates)
            .map(
                match ->
                    new Choice(match.fields(), "the fields of the Kafka key", "", match.format()))
            .orElse(null);
    List<String> written =
        candidates.stream()
            .filter(
                field ->
                    changes()
                        .filter(step -> !step.op().equals("d"))
                        .allMatch(step -> step.row().get(field) instanceof SampleNode.Scalar))
            .toList();
    List<String> present =
        written.stream()
            .filter(
                field ->
                    changes().allMatch(step -> step.row().get(field) instanceof SampleNode.Scalar))
            .toList();
    Choice offered = inKafka != null ? inKafka : Choice.guessed(likeliest(present, table));
    if (hasUnlikeTables()) {
      return offered.doubted(SEVERAL_TABLES);
    }
    if (inKafka != null) {
      return holds(inKafka.fields(), Set.of("c"))
          ? inKafka
          : inKafka.doubted("Two rows have the same Kafka key");
    }
    if (showsKafkaKeys && kafkaKeys.isEmpty()) {
      return offered.doubted("The records have no Kafka key, so the table has no primary key");
    }
    if (kafkaKeys.areObjects()) {
      return offered.doubted("The Kafka key has a field that cannot key the rows");
    }
    return Stream.of(
            inBareDeletes(present), byOwnId(present, isNullable, table), byLeadingFields(written))
        .flatMap(keys -> keys)
        .filter(key -> present.containsAll(key) && holds(key, Set.of("c", "r")))
        .findFirst()
        .map(Choice::guessed)
        .orElseGet(
            () ->
                offered.doubted(
                    "Nothing in the sample shows a primary key; its Kafka keys would, with --envelope"));
  }

  /** By default, PostgreSQL logs nothing of a deleted row but its primary key. */
  private Stream<List<String>> inBareDeletes(List<String> present) {
    List<Fields> deletes = changes().filter(step -> step.op().equals("d")).map(Step::row).toList();
    Set<String> filled = new HashSet<>();
    deletes.forEach(row -> filled.addAll(row.filled()));
    List<String> key = present.stream().filter(filled::contains).toList();
    boolean areBare =
        key.size() == filled.size()
            && changes().anyMatch(step -> !filled.containsAll(step.row().filled()))
            && changes().noneMatch(step -> !step.op().equals("d") && deletes.contains(step.row()));
    // A column with a default is filled too.
    boolean isKey =
        key.size() == 1
            || (key.size() > 1
                && key.stream().allMatch(field -> FieldNameWords.of(field).isKeyPart()));
    return areBare && isKey ? Stream.of(key) : Stream.empty();
  }

  private Stream<List<String>> byOwnId(
      List<String> present, Predicate<String> isNullable, String table) {
    return byRank(present, table).stream()
        .filter(
            field ->
                FieldNameWords.of(field).isIdOf(table)
                    && (changesRows() || !isNullable.test(field)))
        .limit(1)
        .flatMap(
            id -> {
              List<String> scoped =
                  present.subList(0, present.indexOf(id) + 1).stream()
                      .filter(field -> FieldNameWords.of(field).isId())
                      .toList();
              return Stream.of(List.of(id), scoped)
                  .filter(key -> key.size() <= MAX_FIELDS && determines(key, scoped));
            });
  }

  /** A primary key usually comes first. While rows are only inserted, nothing needs the guess. */
  private Stream<List<String>> byLeadingFields(List<String> written) {
    if (!changesRows() || changes().anyMatch(step -> step.op().isEmpty())) {
      return Stream.empty();
    }
    // A database that logs no old row for an update does so because the table has a key.
    boolean hasAKey =
        changes().anyMatch(step -> step.before() != null && step.before().fields().isEmpty());
    List<String> leading =
        written.stream()
            .takeWhile(
                field ->
                    FieldNameWords.of(field).isKeyPart()
                        || (hasAKey && field.equals(written.get(0))))
            .toList();
    return prefixes(leading)
        .filter(
            key ->
                hasAKey || !key.stream().allMatch(field -> FieldNameWords.of(field).isReference()))
        .filter(key -> determines(key, leading))
        .filter(key -> !mayBeTooLong(key));
  }

  /**
   * Whether the key's first fields could be the whole key, and the next one a value that updates
   * change. With that value in the key, old rows would stay. A line's number is taken not to
   * change.
   */
  private boolean mayBeTooLong(List<String> key) {
    return IntStream.range(1, key.size())
        .anyMatch(
            next ->
                !FieldNameWords.of(key.get(next)).has("line")
                    && holds(key.subList(0, next), Set.of("c", "r")));
  }

  private List<String> likeliest(List<String> present, String table) {
    Stream<List<String>> ids =
        byRank(present, table).stream()
            .filter(field -> FieldNameWords.of(field).isId())
            .map(List::of);
    List<List<String>> keys = Stream.concat(ids, prefixes(present)).toList();
    return keys.stream()
        .filter(key -> holds(key, Set.of("c", "r")))
        .findFirst()
        .or(() -> keys.stream().findFirst())
        .orElse(List.of());
  }

  /** Whether no row is made, by one of these operations, while another has its key. */
  private boolean holds(List<String> key, Set<String> making) {
    Map<List<String>, Step> made = new HashMap<>();
    Map<List<String>, String> tables = new HashMap<>();
    Set<Step> seen = new HashSet<>();
    boolean streaming = false;
    for (Step step : steps) {
      // A tombstone may be all that is left of a delete, and a new snapshot sends every row again.
      if (step.equals(TOMBSTONE) || (streaming && step.op().equals("r"))) {
        made.clear();
      }
      streaming = !step.op().equals("r");
      List<String> values = step.row().texts(key);
      if (step.op().equals("d")) {
        made.remove(values);
      } else if (making.contains(step.op()) && seen.add(step)) {
        Step other = made.put(values, step);
        if (other != null && !other.row().equals(step.row())) {
          return false;
        }
      }
      // A change of the primary key comes as a delete and an insert, never as an update.
      Fields before = step.before();
      if ((before != null && before.filled().containsAll(key) && !before.texts(key).equals(values))
          || (!step.equals(TOMBSTONE)
              && !tables.computeIfAbsent(values, unused -> step.table()).equals(step.table()))) {
        return false;
      }
    }
    return true;
  }

  /**
   * Whether rows that agree in the key agree in the other fields, unless an update shows a change.
   */
  private boolean determines(List<String> key, List<String> others) {
    Map<List<String>, List<String>> known = new HashMap<>();
    for (Step step : changes().toList()) {
      List<String> now = step.row().texts(others);
      List<String> last =
          step.op().equals("d")
              ? known.remove(step.row().texts(key))
              : known.put(step.row().texts(key), now);
      Fields before = step.before();
      if (last != null
          && !step.op().equals("d")
          && !last.equals(now)
          && !(before != null && before.texts(others).equals(last))) {
        return false;
      }
    }
    return true;
  }

  private boolean hasUnlikeTables() {
    Map<String, Set<String>> fields = new HashMap<>();
    changes()
        .filter(step -> !step.op().equals("d"))
        .forEach(step -> fields.put(step.table(), step.row().fields().keySet()));
    return new HashSet<>(fields.values()).size() > 1;
  }

  private boolean changesRows() {
    return steps.stream().anyMatch(step -> step.op().equals("u") || step.op().equals("d"));
  }

  private Stream<Step> changes() {
    return steps.stream().filter(step -> !step.equals(TOMBSTONE));
  }

  private static List<String> byRank(List<String> fields, String table) {
    return fields.stream()
        .sorted(Comparator.comparingInt(field -> FieldNameWords.of(field).rankAsIdOf(table)))
        .toList();
  }

  private static Stream<List<String>> prefixes(List<String> fields) {
    return IntStream.rangeClosed(1, Math.min(MAX_FIELDS, fields.size()))
        .mapToObj(length -> fields.subList(0, length));
  }
}
