package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.columns.Columns.Reference;
import io.tidewater.jobs.pipeline.yaml.connections.PassedProperties;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Quantities;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.sinks.model.MetadataLimit;
import io.tidewater.sinks.model.TombstoneTable;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** Reads the blocks {@code table} and {@code maintenance}. */
record TableReader(Options options, Columns columns) {
  private static final Pattern DIRECTED = Pattern.compile("(?i)(.*\\S) ++(asc|desc)");
  private static final Pattern UNSAFE = Pattern.compile("[/\\\\\\p{Cc}]");

  Pipeline.Table read(@Nullable Integer formatVersion) {
    return new Pipeline.Table(
        options
            .requireFilled(Option.TABLE_NAME)
            .map(value -> name(value, Option.TABLE_NAME))
            .orElse(""),
        PartitionByReader.read(options, columns),
        sortBy(),
        formatVersion,
        properties());
  }

  /** The name of the table that keeps the events of the rollup in {@code table}. */
  String eventsTable(String table) {
    return beside(table, Option.EVENTS_TABLE, "events");
  }

  /** The name of the table that keeps the changes of the history in {@code table}. */
  String changesTable(String table) {
    return beside(table, Option.CHANGES_TABLE, "changes");
  }

  private String beside(String table, Option option, String rows) {
    Value value = options.stated(option).orElse(null);
    if (value == null) {
      return table + "_" + rows;
    }
    String name = name(value, option);
    String suggestion = "give the " + rows + " a table of their own";
    // Some catalogs ignore case.
    if (!name.isEmpty() && name.equalsIgnoreCase(table)) {
      value.rejectText("is the " + option.block() + "'s own table", suggestion);
    } else if (name.equalsIgnoreCase(table + TombstoneTable.SUFFIX)) {
      value.rejectText("is the " + option.block() + "'s table of delete markers", suggestion);
    }
    return name;
  }

  private static String name(Value value, Option option) {
    String example = option.example();
    String name = value.text(example).orElse(null);
    if (name == null) {
      return "";
    }
    List<String> parts = List.of(name.split("\\.", -1));
    if (UNSAFE.matcher(name).find()) {
      value.rejectText("has a path separator or a control character", example);
    } else if (parts.stream().anyMatch(part -> part.isEmpty() || !part.equals(part.strip()))) {
      value.rejectText("has a part that is empty, or begins or ends with a space", example);
    } else if (parts.size() < 2) {
      value.rejectText("has no namespace", example);
    }
    return name;
  }

  private List<Pipeline.SortField> sortBy() {
    Map<String, Pipeline.SortField> fields = new LinkedHashMap<>();
    for (Value item : options.items(Option.SORT_BY)) {
      String text = item.text(Option.SORT_BY.example()).orElse(null);
      if (text == null) {
        continue;
      }
      Matcher directed = DIRECTED.matcher(text);
      boolean hasDirection = !columns.isDeclared(text) && directed.matches();
      boolean descending = hasDirection && directed.group(2).equalsIgnoreCase("desc");
      String name = hasDirection ? directed.group(1) : text;
      Reference column = columns.find(item.part(name), Option.SORT_BY).orElse(null);
      if (column == null) {
        continue;
      }
      if (column.isNested()) {
        column.rejectType("which has no order", "lift a field out of it with from:, and name that");
      } else if (fields.put(name, new Pipeline.SortField(name, descending)) != null) {
        column.at().rejectText("is named twice", "remove one");
      }
    }
    return List.copyOf(fields.values());
  }

  private Map<String, String> properties() {
    Map<String, String> properties = new LinkedHashMap<>(PassedProperties.table(options));
    addMaintenance(
        properties,
        Option.KEEP_SNAPSHOTS,
        TableProperties.MAX_SNAPSHOT_AGE_MS,
        value -> Quantities.duration(value, 1).map(Duration::toMillis));
    addMaintenance(properties, Option.MAX_METADATA_SIZE, MetadataLimit.PROPERTY, Quantities::size);
    addMaintenance(
        properties,
        Option.TARGET_FILE_SIZE,
        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
        Quantities::size);
    return Collections.unmodifiableMap(properties);
  }

  private void addMaintenance(
      Map<String, String> properties,
      Option option,
      String property,
      Function<Value, Optional<Long>> reader) {
    Optional<Value> value = options.stated(option);
    String amount = value.flatMap(reader).map(String::valueOf).orElse(null);
    if (amount != null && !properties.computeIfAbsent(property, absent -> amount).equals(amount)) {
      value
          .orElseThrow()
          .reject("disagrees with " + property + " under table.properties", "keep one of the two");
    }
  }
}
