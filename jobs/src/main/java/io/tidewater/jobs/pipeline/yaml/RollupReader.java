package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.columns.ColumnNames;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.columns.Columns.Reference;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Quantities;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.rollup.Aggregate;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads what the block {@code rollup} computes. Parts with mistakes are left out. */
final class RollupReader {
  private static final Windows STAND_IN = Windows.tumbling(Duration.ofHours(1));
  private static final List<Column> ADDED =
      List.of(
          Rollup.WINDOW_START, Rollup.WINDOW_END, Rollup.OVERFLOW, Rollup.REPAIR, Rollup.EVENTS);

  private final Options options;
  private final Columns columns;
  private final Map<String, String> ownerByLowerCaseName = new HashMap<>();
  private final Set<String> writtenNames = new LinkedHashSet<>();

  RollupReader(Options options, Columns columns) {
    this.options = options;
    this.columns = columns;
    ADDED.forEach(
        column -> ownerByLowerCaseName.put(column.name(), "a column that Tidewater adds"));
  }

  Rollup read(RowShape rows) {
    Windows windows = new WindowReader(options).read().orElse(STAND_IN);
    return new Rollup(
        rows.rowColumns(),
        rows.eventTime(),
        windows,
        groups(),
        aggregates(),
        allowedLateness(windows),
        dedupeBy());
  }

  /** The columns that {@code table} may name, for the rollup that {@link #read} gave. */
  Columns outputColumns(Rollup rollup) {
    return columns.origin() == Pipeline.ColumnOrigin.AWAITED
        ? Columns.unknown()
        : Columns.ofOutput(Option.ROLLUP, rollup.output(), writtenNames);
  }

  private List<String> groups() {
    List<Value> items = options.items(Option.GROUP_BY);
    items.forEach(item -> item.text(Option.GROUP_BY.example()).ifPresent(writtenNames::add));
    List<String> groups = new ArrayList<>();
    for (Reference group : columns.findAll(items, Option.GROUP_BY)) {
      RowsReader.checkTombstoneName(group);
      if (group.isNested()) {
        group.rejectType(
            "which cannot be a group", "lift a field out of it with from:, and name that");
      } else if (claim(
          group.at(), group.name(), "group", "rename the column, and read its field with from:")) {
        groups.add(group.name());
      }
    }
    return groups;
  }

  private List<Aggregate> aggregates() {
    Value block = options.requireFilled(Option.AGGREGATES).orElse(null);
    if (block == null) {
      return List.of();
    }
    List<Aggregate> aggregates = new ArrayList<>();
    AggregateReader reader = new AggregateReader(columns);
    block
        .entries(Option.AGGREGATES.example())
        .orElse(Map.of())
        .forEach(
            (name, value) -> {
              writtenNames.add(name);
              boolean usable =
                  claim(
                      ColumnNames.keyOf(block, name, value),
                      name,
                      "aggregate",
                      "rename the aggregate");
              reader.read(name, value).filter(found -> usable).ifPresent(aggregates::add);
            });
    return aggregates;
  }

  private boolean claim(Value at, String name, String role, String suggestion) {
    if (name.isBlank()) {
      at.reject("has an entry without a name", Option.AGGREGATES.example());
      return false;
    }
    String owner =
        Columns.isReservedByIceberg(name)
            ? "one of Iceberg's metadata columns"
            : ownerByLowerCaseName.putIfAbsent(
                name.toLowerCase(Locale.ROOT), "the " + role + " " + at.quoted());
    if (owner != null) {
      at.rejectText("clashes with " + owner + " in the rollup's table", suggestion);
    }
    return owner == null;
  }

  private Duration allowedLateness(Windows windows) {
    Value value = options.get(Option.ALLOWED_LATENESS).orElseThrow();
    Duration lateness = Quantities.duration(value, 0).orElse(Duration.ZERO);
    if (windows instanceof Windows.Sessions && !lateness.isZero()) {
      value.advise(
          "rollup.allowed-lateness has no effect on sessions",
          "remove it; to wait longer for events, raise event-time.out-of-orderness");
      return Duration.ZERO;
    }
    return lateness;
  }

  private List<String> dedupeBy() {
    List<Reference> found =
        columns.findAll(options.items(Option.ROLLUP_DEDUPE_BY), Option.ROLLUP_DEDUPE_BY);
    found.forEach(RowsReader::checkEventIdentity);
    return found.stream().map(Reference::name).toList();
  }
}
