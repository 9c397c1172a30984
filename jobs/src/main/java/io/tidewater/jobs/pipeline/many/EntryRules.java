package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.TargetTable;
import io.tidewater.jobs.pipeline.yaml.WhenReader;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Problems;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
          "use {field:"
              + WhenReader.tableField(pipeline.source().format())
              + "}, or the topic's name");
    }
    if (EntryPrivacy.of(options, pipeline).covers(field)) {
      name.rejectText(
          "would show a private field in the names of tables", "name the tables by another field");
    }
  }

  /** Reports an entry whose tables are named by a field that another entry of its topics hides. */
  static void checkSharedFields(List<TableEntry> entries, Problems problems) {
    for (TableEntry entry : entries) {
      List<String> field = entry.name().field();
      entries.stream()
          .filter(
              other ->
                  !entry.privacy().covers(field)
                      && entry.topics().overlap(other.topics())
                      && other.privacy().covers(field))
          .findFirst()
          .ifPresent(
              other ->
                  problems.add(
                      entry.options().line(),
                      "this entry's table.name would show a field that is private to the entry on line "
                          + other.options().line(),
                      "name the tables by another field"));
    }
  }

  private Optional<Value> valueOf(String path) {
    return Stream.of(Option.values())
        .filter(option -> option.path().equals(path))
        .findFirst()
        .flatMap(options::stated);
  }
}
