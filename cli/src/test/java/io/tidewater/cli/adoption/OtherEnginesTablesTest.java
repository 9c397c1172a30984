package io.tidewater.cli.adoption;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Tables with what Tidewater's own never have. */
@Tag("slow")
class OtherEnginesTablesTest {
  private static final Type LONG = Types.LongType.get();
  private static final Type TEXT = Types.StringType.get();

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void aTableUnderAFileUriGivesNewRowsItsWriteDefaults() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1).appending()) {
      create(
              pipeline,
              3,
              withDefaults(optional(4, "tier", TEXT), "legacy", "basic"),
              withDefaults(required(5, "region", TEXT), "north", "south"))
          .withLocation("file://" + directory.resolve("elsewhere"))
          .create();
      pipeline.send(0, event("a", 1, ""));

      pipeline.catchUp();

      assertThat(pipeline.cells("id tier region")).containsExactly("a basic south");
      assertThat(pipeline.table().currentSnapshot().manifestListLocation()).startsWith("file:///");
    }
  }

  @Test
  void aNullInARequiredNestedFieldIsADeadLetterButKeepsNoRowFromItsDelete() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      create(
              pipeline,
              2,
              optional(4, "tags", Types.ListType.ofRequired(7, TEXT)),
              optional(
                  5,
                  "customer",
                  Types.StructType.of(required(8, "no", LONG), optional(9, "name", TEXT))),
              optional(
                  6,
                  "stock",
                  Types.MapType.ofRequired(
                      10, 11, TEXT, Types.StructType.of(required(12, "n", LONG)))))
          .create();
      pipeline
          .with(
              "columns",
              "{id: string, revision: long, at: timestamptz, tags: list<string>, customer: 'struct<no: long, name: string>', stock: 'map<string, struct<n: long>>'}")
          .with("unknown-fields", "add")
          .with("flink", "{pipeline.operator-chaining.enabled: false}");
      pipeline.send(
          0,
          event(
              "whole",
              1,
              ", 'tags': ['a'], 'customer': {'no': 7, 'name': 'x'}, 'stock': {'k': {'n': 1}}"),
          event("bare", 1, ""),
          event("gone", 1, ""),
          event("gone", 2, ", 'op': 'delete', 'customer': {'name': 'x'}"),
          event("bad", 1, ", 'tags': ['a', null]"),
          event("bad", 2, ", 'stock': {'k': {}}"),
          event("wider", 1, ", 'customer': {'no': 8}, 'more': 1"),
          event("bad", 3, ", 'customer': {'name': 'x'}, 'more': 1"));

      pipeline.catchUp();

      assertThat(pipeline.rows())
          .map(
              row ->
                  row.get("id").asText()
                      + " "
                      + row.get("tags")
                      + " "
                      + row.get("customer").path("no").asInt())
          .containsExactlyInAnyOrder("whole [\"a\"] 7", "bare null 0", "wider null 8");
      assertThat(pipeline.deadLetters())
          .map(letter -> letter.get("reason").asText())
          .containsExactlyInAnyOrderElementsOf(
              Stream.of("tags.element", "stock.value.n", "customer.no")
                  .map(path -> path + ": it is missing or null, but the table requires it")
                  .toList());
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void aColumnThatOnlyAHistoryHasGetsItsWriteDefault() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      create(pipeline, 3, withDefaults(optional(4, "tier", TEXT), "legacy", "basic")).create();
      pipeline.without("upsert").with("job", "history").with("history", "{key: id}");
      pipeline.send(0, event("a", 1, ""));

      pipeline.catchUp();

      assertThat(pipeline.cells("id tier is_current")).containsExactly("a basic true");
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void whereRecordsAddColumnsOneWithADefaultTakesTheirValue() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1).appending()) {
      create(pipeline, 3, withDefaults(optional(4, "tier", TEXT), "legacy", "basic")).create();
      pipeline.with("unknown-fields", "add");
      pipeline.send(
          0,
          event("a", 1, ""),
          event("b", 1, ", 'tier': 'gold'"),
          event("c", 1, ""),
          event("d", 1, ", 'tier': null"));

      pipeline.catchUp();

      assertThat(pipeline.cells("id tier"))
          .containsExactly("a basic", "b gold", "c basic", "d null");
      pipeline.command("audit").exits(0);
    }
  }

  private static Catalog.TableBuilder create(
      TestPipeline pipeline, int format, NestedField... more) {
    ((SupportsNamespaces) pipeline.catalog()).createNamespace(TestPipeline.TABLE.namespace());
    List<NestedField> columns =
        Stream.concat(
                Stream.of(
                    optional(1, "id", TEXT),
                    optional(2, "revision", LONG),
                    optional(3, "at", Types.TimestampType.withZone())),
                Stream.of(more))
            .toList();
    return pipeline
        .catalog()
        .buildTable(TestPipeline.TABLE, new Schema(columns))
        .withProperty("format-version", Integer.toString(format));
  }

  private static NestedField withDefaults(NestedField field, String initial, String write) {
    return NestedField.from(field)
        .withInitialDefault(Literal.of(initial))
        .withWriteDefault(Literal.of(write))
        .build();
  }

  private static String event(String id, int revision, String more) {
    return "{'id': '%s', 'revision': %d, 'at': '2026-03-02T10:00:00Z'%s}"
        .formatted(id, revision, more)
        .replace('\'', '"');
  }
}
