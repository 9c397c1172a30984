package io.tidewater.jobs.view.property;

import io.tidewater.jobs.view.ViewRig;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.History;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Tables that change at random, with so few keys and values that rows collide. */
final class RandomInputs implements AutoCloseable {
  static final List<String> KEYED = List.of("shop.orders", "shop.customers", "shop.regions");
  static final List<String> APPENDED = List.of("shop.shows", "shop.clicks");
  static final String HISTORY = "shop.tariffs";

  private static final String HISTORY_CHANGES = "shop.tariff_changes";
  private static final Instant START = Instant.parse("2026-03-02T00:00:00Z");
  private static final int ORDERS = 16;
  private static final int CUSTOMERS = 6;
  private static final int REGIONS = 4;

  /** Times are multiples of this, so that they often lie on the edges of ranges and buckets. */
  private static final Duration TICK = Duration.ofMinutes(10);

  private record Writer(String table, String job) {}

  private final ViewRig rig;
  private final Random random;
  private final Map<Writer, DirectSink> writers = new HashMap<>();
  private final Map<String, List<Change>> delayed = new HashMap<>();
  private final Map<String, Integer> ticks = new HashMap<>();
  private long serial;

  RandomInputs(ViewRig rig, Random random) {
    this.rig = rig;
    this.random = random;
    create("shop.orders", "id!", "customer", "cents", "status", "ts!", "tags", "_version!");
    create("shop.customers", "id!", "tier", "region", "budget", "_version!");
    create("shop.regions", "id!", "name", "_version!");
    create(HISTORY_CHANGES, "customer!", "tariff", "_version!", "_changed_at!", "_change");
    create(HISTORY, "customer!", "tariff", "_version!", "valid_from!", "valid_to", "is_current");
    APPENDED.forEach(table -> create(table, "id!", "ad", "cents", "ts!"));
  }

  static List<String> all() {
    return Stream.of(KEYED, APPENDED, List.of(HISTORY)).flatMap(List::stream).toList();
  }

  /** Changes each table, in one commit of its live job and perhaps one of its repair job. */
  void change() throws IOException {
    List<String> tables = new ArrayList<>(all());
    Collections.shuffle(tables, random);
    for (String table : tables) {
      if (table.equals(HISTORY)) {
        commit(new Writer(HISTORY_CHANGES, "live"), some(4, this::tariff), null);
      } else if (APPENDED.contains(table)) {
        append(table);
      } else {
        upsert(table);
      }
    }
  }

  /** Ends the table's writers first, as an operator must. */
  void rollBack(String table, long snapshot) {
    for (String job : List.of("live", "repair")) {
      Optional.ofNullable(writers.remove(new Writer(table, job))).ifPresent(DirectSink::close);
    }
    rig.table(table).manageSnapshots().rollbackTo(snapshot).commit();
  }

  /** Takes one of its files from the table, as another engine's {@code DELETE} may. */
  void deleteAFile(String name) throws IOException {
    Table table = rig.table(name);
    List<DataFile> files = new ArrayList<>();
    try (var tasks = table.newScan().planFiles()) {
      tasks.forEach(task -> files.add(task.file()));
    }
    files.sort(Comparator.comparing(DataFile::fileSequenceNumber));
    double place = random.nextDouble();
    if (!files.isEmpty()) {
      table.newDelete().deleteFile(files.get((int) (place * files.size()))).commit();
    }
  }

  @Override
  public void close() {
    writers.values().forEach(DirectSink::close);
  }

  private void upsert(String table) throws IOException {
    List<Change> changes =
        switch (table) {
          case "shop.orders" -> some(14, this::order);
          case "shop.customers" -> some(6, this::customer);
          default -> some(3, () -> keyed(number(REGIONS), text("north", "south")));
        };
    List<Change> late = delayed.getOrDefault(table, List.of());
    Collections.shuffle(changes, random);
    int onTime = changes.size() - changes.size() / 4;
    commit(new Writer(table, "live"), changes.subList(0, onTime), null);
    if (!late.isEmpty()) {
      commit(new Writer(table, random.nextBoolean() ? "repair" : "live"), late, null);
    }
    delayed.put(table, changes.subList(onTime, changes.size()));
  }

  /** Each table's time moves at its own pace, and some events are from any time before. */
  private void append(String table) throws IOException {
    int from = ticks.getOrDefault(table, 0);
    int to = from + 2 + random.nextInt(8);
    ticks.put(table, to);
    List<Change> events = some(12, () -> event(from + random.nextInt(to - from + 3)));
    List<Change> late =
        random.nextBoolean() ? some(3, () -> event(random.nextInt(from + 1))) : List.of();
    boolean isRepaired = !late.isEmpty() && random.nextBoolean();
    if (isRepaired) {
      commit(new Writer(table, "repair"), late, null);
    } else {
      events.addAll(late);
    }
    commit(new Writer(table, "live"), events, timeAt(to));
  }

  private Change order() {
    Object[] tags = random.ints(random.nextInt(3), 0, 3).mapToObj(i -> text("tag" + i)).toArray();
    return keyed(
        number(ORDERS),
        orNull(number(CUSTOMERS)),
        orNull(number(6)),
        orNull(text("paid", "open")),
        time(random.nextInt(18)),
        new GenericArrayData(tags));
  }

  private Change customer() {
    return keyed(
        number(CUSTOMERS),
        orNull(text("gold", "silver")),
        orNull(number(REGIONS)),
        orNull(number(6)));
  }

  private Change tariff() {
    return new Change.Upsert(
        GenericRowData.of(
            number(CUSTOMERS / 2),
            text("flat", "metered", "free"),
            ++serial,
            time(random.nextInt(18)),
            text("update", "update", History.DELETE)));
  }

  private Change event(int tick) {
    return new Change.Upsert(
        GenericRowData.of(++serial, orNull(number(3)), orNull(number(4)), time(tick)));
  }

  private Change keyed(Object... values) {
    Object[] versioned = Arrays.copyOf(values, values.length + 1);
    versioned[values.length] = ++serial;
    GenericRowData row = GenericRowData.of(versioned);
    return random.nextInt(5) == 0 ? new Change.Delete(row) : new Change.Upsert(row);
  }

  private List<Change> some(int most, Supplier<Change> next) {
    int count = most - random.nextInt(most / 2 + 1);
    return Stream.generate(next).limit(count).collect(Collectors.toCollection(ArrayList::new));
  }

  private long number(int bound) {
    return random.nextInt(bound);
  }

  private StringData text(String... choices) {
    return StringData.fromString(choices[random.nextInt(choices.length)]);
  }

  private Object orNull(Object value) {
    return random.nextInt(8) == 0 ? null : value;
  }

  private static Instant timeAt(int tick) {
    return START.plus(TICK.multipliedBy(tick));
  }

  private static TimestampData time(int tick) {
    return TimestampData.fromInstant(timeAt(tick));
  }

  private void commit(Writer writer, List<Change> changes, Instant watermark) throws IOException {
    DirectSink sink = writers.computeIfAbsent(writer, this::open);
    changes.forEach(sink::write);
    sink.commit(watermark);
  }

  private DirectSink open(Writer writer) {
    TableSinkBuilder sink =
        TableSink.builder(rig.properties(), writer.table).progressName(writer.job);
    if (KEYED.contains(writer.table)) {
      sink.key("id").orderBy("_version");
    } else if (writer.table.equals(HISTORY_CHANGES)) {
      sink.key("customer", History.CHANGED_AT)
          .orderBy("_version")
          .withoutDeletes()
          .history(new History(HISTORY, List.of("tariff"), List.of()));
    }
    return sink.build().openDirect();
  }

  /** A name that ends in an exclamation mark is of a required column. */
  private void create(String table, String... names) {
    List<NestedField> columns = new ArrayList<>();
    for (String each : names) {
      String name = each.replace("!", "");
      NestedField column = NestedField.optional(columns.size() + 1, name, typeOf(name));
      columns.add(each.endsWith("!") ? column.asRequired() : column);
    }
    String key =
        KEYED.contains(table) ? "id" : table.equals(HISTORY) ? "customer,valid_from" : null;
    rig.catalog()
        .buildTable(TableIdentifier.parse(table), new Schema(columns))
        .withProperties(key == null ? Map.of() : Map.of("tidewater.key", key))
        .create();
  }

  private static Type typeOf(String column) {
    return switch (column) {
      case "status", "tier", "name", "tariff", "_change" -> Types.StringType.get();
      case "ts", "_changed_at", "valid_from", "valid_to" -> Types.TimestampType.withZone();
      case "tags" -> Types.ListType.ofOptional(100, Types.StringType.get());
      case "is_current" -> Types.BooleanType.get();
      default -> Types.LongType.get();
    };
  }
}
