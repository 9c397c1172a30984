package io.tidewater.cli.sample;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.cli.topic.InputRecord;
import io.tidewater.cli.topic.RecordInput;
import io.tidewater.jobs.many.SampleRouter;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Prints a JSON line for each record of a sample and each table that takes it. */
public final class RoutedSamplePrinter {
  private static final Decoded OF_NO_TOPIC =
      new Decoded.Ignored("the sample does not say which topic it is from");

  private final SampleRouter router;
  private final SampleTopics topics;
  private final Optional<String> only;
  private final JsonGenerator json;
  private final SampleLines lines;
  private final Map<String, TablePreview> tables = new HashMap<>();
  private final SampleTally withoutTable = new SampleTally();

  private RoutedSamplePrinter(
      TableSet set, SampleTopics topics, Optional<String> only, JsonGenerator json) {
    this.router = new SampleRouter(set);
    this.topics = topics;
    this.only = only;
    this.json = json;
    this.lines = new SampleLines(json);
  }

  /**
   * Prints the records, and a summary of each table. False if a record is dead, or would stop a
   * table.
   *
   * @param only the one table to show, if not all
   */
  public static boolean print(
      TableSet set,
      SampleTopics topics,
      Optional<String> only,
      RecordInput sample,
      Terminal terminal)
      throws IOException {
    RoutedSamplePrinter printer;
    try (JsonGenerator json = terminal.json()) {
      printer = new RoutedSamplePrinter(set, topics, only, json);
      sample.forEach(printer::visit);
    }
    printer.lines.requireAny(sample);
    topics.requireAny();
    return printer.summarize(terminal);
  }

  private boolean visit(InputRecord message, long line) throws IOException {
    Optional<String> topic = topics.of(message);
    KafkaRecord record = lines.next(message, topic.orElse(""), line);
    for (SampleRouter.Arrival arrival :
        topic.isEmpty()
            ? List.of(new SampleRouter.Arrival(null, OF_NO_TOPIC))
            : router.route(record)) {
      SampleRouter.SampleTable table = arrival.table();
      if (table == null ? only.isEmpty() : isShown(table.names())) {
        (table == null ? withoutTable : previewOf(table).tally()).countRecord();
        lines.write(arrival.decoded(), part -> write(table, part, message));
      }
    }
    return true;
  }

  private void write(SampleRouter.@Nullable SampleTable table, Decoded decoded, InputRecord message)
      throws IOException {
    if (table == null) {
      json.writeNullField("table");
      withoutTable.write(decoded, json);
    } else {
      json.writeStringField("table", table.name());
      previewOf(table).write(decoded, table.decoder(), message, json);
    }
  }

  private TablePreview previewOf(SampleRouter.SampleTable table) {
    return tables.computeIfAbsent(table.name(), unused -> new TablePreview(table.pipeline()));
  }

  private boolean isShown(List<String> names) {
    return only.map(names::contains).orElse(true);
  }

  private boolean summarize(Terminal terminal) {
    List<String> shown =
        router.tableNames().stream()
            .filter(this::isShown)
            .map(names -> names.get(0))
            .sorted()
            .toList();
    for (String name : shown.isEmpty() ? only.stream().toList() : shown) {
      TablePreview table = tables.get(name);
      terminal.note(
          "Table " + name + ": " + (table == null ? new SampleTally() : table.tally()).summary());
      if (table != null) {
        table.warnings().forEach(warning -> terminal.note("  " + warning));
      }
    }
    if (!withoutTable.isEmpty()) {
      terminal.note("No table: " + withoutTable.summary());
    }
    return withoutTable.isClean()
        && tables.values().stream().allMatch(table -> table.tally().isClean());
  }
}
