package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.TargetTable;
import io.tidewater.jobs.pipeline.yaml.WhenReader;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rules for an entry that a file with one table has no need of. */
record EntryRules(Options options, Pipeline pipeline) {

  /** The names of its tables, by the path of the option that gives each. */
  Map<String, NameTemplate> names(int groupCount) {
    Map<String, NameTemplate> names = new LinkedHashMap<>();
    Value first =
        valueOf(Option.TABLE_NAME.path()).orElseGet(() -> options.implied(Option.TABLE_NAME, ""));
    NameTemplate main = NameTemplate.read(pipeline.target().table().name(), groupCount, first);
    for (TargetTable table : pipeline.target().tables()) {
      Value at = valueOf(table.role().option()).orElse(first);
      NameTemplate name = NameTemplate.read(table.name(), groupCount, at);
      names.put(table.role().option(), name);
      if (!name.groups().equals(main.groups()) || !name.field().equals(main.field())) {
        at.rejectText(
            "does not have the same placeholders as table.name",
            "use the same ones, so that each table has its own " + table.role().word());
      }
    }
    if (!main.isFixed() && pipeline.target().isAggregated()) {
      first.rejectText(
          "has a placeholder, but a rollup needs a fixed name",
          "give each rollup an entry of its own, or add the field or _kafka_topic to rollup.group-by");
    }
    if (!main.field().isEmpty()) {
      checkField(main.field(), first);
    }
    return names;
  }

  private void checkField(List<String> field, Value name) {
    if (pipeline.source().start().kind() == Pipeline.Start.Kind.LATEST) {
      options
          .stated(Option.START)
          .orElseThrow()
          .reject(
              "cannot be latest where a field names the table: the table would begin after the record that named it",
              "write an instant instead, such as 2026-03-02T09:00:00Z");
    }
    if (!WhenReader.canRoute(pipeline.source().format(), field)) {
      name.rejectText(
          "has a field that may differ between the changes of one row, so a table would miss updates and deletes",
          "use {field:source.table}, or the topic's name");
    }
    Stream<List<String>> tokenized =
        pipeline.target().rows().columns().stream()
            .filter(column -> column.options().tokenized())
            .map(Column::from);
    // Until the input gives the columns, each is taken to read the field of its name.
    Stream<List<String>> awaited =
        options.items(Option.TOKENIZE).stream()
            .filter(item -> pipeline.target().awaitsColumns())
            .flatMap(item -> item.text(Option.TOKENIZE.example()).stream())
            .map(List::of);
    boolean isPrivate =
        Stream.of(pipeline.target().rows().privacy().dropped().stream(), tokenized, awaited)
            .flatMap(paths -> paths)
            .anyMatch(
                path ->
                    path.size() <= field.size()
                        && IntStream.range(0, path.size())
                            .allMatch(i -> path.get(i).equalsIgnoreCase(field.get(i))));
    if (isPrivate) {
      name.rejectText(
          "would show a private field in the names of tables", "name the tables by another field");
    }
  }

  private Optional<Value> valueOf(String path) {
    return Stream.of(Option.values())
        .filter(option -> option.path().equals(path))
        .findFirst()
        .flatMap(options::stated);
  }
}
