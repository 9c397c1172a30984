package io.tidewater.cli.upgrade;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Edits of a pipeline file that Flink's state cannot follow, and what the refusal says. */
final class RefusedChanges {
  static final String NO_STATE = "--from-table";
  static final String ROLLUP =
      "window: {sliding: 2d, every: 1d}, group-by: [id, revision], aggregates: {n: count_distinct(email)}, dedupe-by: id";
  private static final String COLUMNS =
      "{id: string, revision: int, email: string, at: timestamptz}";

  private RefusedChanges() {}

  enum Kind {
    UPSERT,
    INGEST,
    ROLLUP,
    HISTORY;

    Upgrading pipeline(TestBroker broker, Path directory, String topic) {
      TestPipeline pipeline =
          new TestPipeline(broker, directory, topic)
              .with("columns", COLUMNS)
              .with("late", "{policy: hold}");
      if (this == INGEST) {
        pipeline.appending().with("ingest", "{dedupe-by: id}");
      } else if (this == HISTORY) {
        pipeline.appending().with("job", "history").with("history", "{key: id, track: revision}");
      } else if (this == ROLLUP) {
        pipeline
            .appending()
            .with("job", "rollup")
            .with("rollup", "{" + RefusedChanges.ROLLUP + "}");
      }
      return new Upgrading(pipeline);
    }
  }

  record Change(String option, Kind kind, Consumer<TestPipeline> edit, List<String> said) {
    Change(String option, Kind kind, Consumer<TestPipeline> edit, String... said) {
      this(option, kind, edit, List.of(said));
    }

    @Override
    public String toString() {
      return option + " of " + kind;
    }
  }

  static final List<Change> CHANGES =
      List.of(
          change(
              "name",
              Kind.UPSERT,
              "name",
              "other",
              "late.topic, whose default follows name",
              NO_STATE),
          new Change(
              "job",
              Kind.INGEST,
              p -> p.without("ingest").with("job", "upsert").with("upsert", "{key: id}"),
              "job was ingest, and is now upsert",
              NO_STATE),
          new Change(
              "job",
              Kind.ROLLUP,
              p ->
                  p.without("rollup")
                      .with("job", "ingest")
                      .with("table", "{name: shop.orders_events}"),
              "job was rollup, and is now ingest",
              NO_STATE),
          change(
              "columns",
              Kind.UPSERT,
              "columns",
              COLUMNS.replace("int", "string"),
              "column revision is int in the table"),
          change(
              "columns",
              Kind.ROLLUP,
              "columns",
              COLUMNS.replace("int", "long"),
              "column revision is int in the table"),
          change(
              "privacy.tokenize",
              Kind.UPSERT,
              "privacy",
              "{tokenize: id}",
              "tokenised keys",
              "name another table"),
          change(
              "privacy.tokenize",
              Kind.ROLLUP,
              "privacy",
              "{tokenize: email}",
              "privacy.tokenize",
              "new table.name"),
          change(
              "event-time.column",
              Kind.INGEST,
              "event-time",
              "{column: _kafka_timestamp}",
              "ordered by [at]"),
          change(
              "event-time.column",
              Kind.ROLLUP,
              "event-time",
              "{column: _kafka_timestamp}",
              "event-time _kafka_timestamp",
              "new table.name"),
          change(
              "ingest.dedupe-by", Kind.INGEST, "ingest", "{}", "keyed by [id]", "new table.name"),
          change(
              "upsert.key",
              Kind.UPSERT,
              "upsert",
              "{key: email, order-by: revision}",
              "keyed by [id]",
              "new table.name"),
          change(
              "upsert.order-by",
              Kind.UPSERT,
              "upsert",
              "{key: id}",
              "ordered by [revision]",
              "new table.name"),
          ofRollup(
              "rollup.window.tumbling", "sliding: 2d, every: 1d", "tumbling: 2d", "tumbling 2d"),
          ofRollup("rollup.window.sliding", "2d", "3d", "sliding 3d"),
          ofRollup("rollup.window.every", "1d", "12h", "every 12h"),
          ofRollup("rollup.window.session", "sliding: 2d, every: 1d", "session: 1h", "session 1h"),
          ofRollup("rollup.window.zone", "1d", "1d, zone: Europe/Oslo", "in Europe/Oslo"),
          ofRollup("rollup.zone", "dedupe-by", "zone: Europe/Oslo, dedupe-by", "in Europe/Oslo"),
          ofRollup("rollup.group-by", "id, revision", "revision, id", "group-by revision,id"),
          change(
              "rollup.aggregates",
              Kind.ROLLUP,
              "rollup",
              "{" + ROLLUP.replace("n:", "m: count(), n:") + "}",
              "count()",
              NO_STATE),
          change(
              "rollup.aggregates",
              Kind.ROLLUP,
              "rollup",
              "{" + ROLLUP.replace("count_distinct", "count") + "}",
              "n=count_distinct(email) is now n=count(email)",
              "tidewater restate"),
          change(
              "history.key",
              Kind.HISTORY,
              "history",
              "{key: email, track: revision}",
              "keyed by [id,valid_from]",
              "new table.name"),
          change(
              "history.track",
              Kind.HISTORY,
              "history",
              "{key: id, track: email}",
              "track revision",
              "same history.changes-table"),
          change(
              "history.order-by",
              Kind.HISTORY,
              "history",
              "{key: id, track: revision, order-by: revision}",
              "ordered by [at]",
              "new table.name"),
          change(
              "history.changes-table",
              Kind.HISTORY,
              "history",
              "{key: id, track: revision, changes-table: shop.other}",
              "history.changes-table was shop.orders_changes"),
          ofRollup(
              "rollup.allowed-lateness",
              "dedupe-by",
              "allowed-lateness: 1h, dedupe-by",
              "allowed-lateness 1h"),
          ofRollup("rollup.dedupe-by", ", dedupe-by: id", "", "dedupe-by id"),
          change(
              "rollup.events-table",
              Kind.ROLLUP,
              "rollup",
              "{events-table: shop.other, " + ROLLUP + "}",
              "rollup.events-table was shop.orders_events, and is now shop.other",
              NO_STATE),
          change(
              "late.topic",
              Kind.ROLLUP,
              "late",
              "{topic: other}",
              "late.topic",
              "is now other",
              NO_STATE),
          change(
              "table.name",
              Kind.UPSERT,
              "table",
              "{name: shop.other}",
              "table.name was shop.orders, and is now shop.other",
              NO_STATE),
          new Change(
              "catalog",
              Kind.UPSERT,
              RefusedChanges::useAnotherCatalog,
              "catalog names another catalog",
              NO_STATE),
          change(
              "flink",
              Kind.UPSERT,
              "flink",
              "{pipeline.max-parallelism: 128}",
              "pipeline.max-parallelism was 720, and is now 128",
              NO_STATE),
          change(
              "flink",
              Kind.ROLLUP,
              "flink",
              "{state.backend.type: hashmap}",
              "state.backend.type was rocksdb, and is now hashmap",
              NO_STATE));

  private static Change change(
      String option, Kind kind, String block, String yaml, String... said) {
    return new Change(option, kind, pipeline -> pipeline.with(block, yaml), said);
  }

  private static Change ofRollup(String option, String from, String to, String said) {
    return change(
        option,
        Kind.ROLLUP,
        "rollup",
        "{" + ROLLUP.replace(from, to) + "}",
        said,
        "new table.name");
  }

  private static void useAnotherCatalog(TestPipeline pipeline) {
    Map<String, String> catalog = new HashMap<>(pipeline.catalogProperties());
    catalog.put("name", "another");
    pipeline.with("catalog", Json.text(catalog));
  }
}
