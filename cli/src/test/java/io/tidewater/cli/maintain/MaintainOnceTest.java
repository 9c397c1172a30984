package io.tidewater.cli.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class MaintainOnceTest extends MaintainCase {

  @Test
  void plansWithoutAChangeThenCompactsByTheEditedFileAndRests() throws IOException {
    writeSmallFiles();
    pipeline
        .withTable("sort-by: id desc")
        .with("maintenance", "{keep-snapshots: 1ms}")
        .with(
            "upsert",
            "{key: id, order-by: revision, delete-when: {field: op, equals: delete}, tombstone-retention: 1ms}");
    assertThat(total(table("_tombstones"), SnapshotSummary.TOTAL_RECORDS_PROP)).isOne();
    Map<Path, ByteBuffer> before = bytes();

    assertThat(pipeline.command("maintain", "--dry-run").exits(0).lines())
        .allMatch(line -> line.contains(": would "))
        .anyMatch(line -> line.startsWith("shop.orders: would rewrite"))
        .anyMatch(line -> line.startsWith("shop.orders: would expire"))
        .anyMatch(line -> line.startsWith("shop.orders_tombstones: would rewrite"));
    assertThat(bytes()).isEqualTo(before);

    assertThat(maintainOnce().out()).contains("shop.orders: rewrote", "shop.orders: expired");
    assertComplete();
    assertThat(dataFiles(pipeline.table())).isOne();
    assertThat(pipeline.rows()).map(row -> row.get("id").asText()).containsExactly("z", "m", "a");
    assertThat(pipeline.table().snapshots()).hasSize(1);
    assertThat(total(table("_tombstones"), SnapshotSummary.TOTAL_RECORDS_PROP)).isZero();

    Map<Path, ByteBuffer> tidy = bytes();
    Outcome again = maintainOnce();
    assertThat(again.out()).isEmpty();
    assertThat(again.err()).contains("nothing to do");
    assertThat(bytes()).isEqualTo(tidy);
  }

  @Test
  void aMissingTableIsNothingToDoAndNeedsNeitherColumnsNorABroker() {
    pipeline.withSource("brokers", "''").withSource("format", "debezium-json");
    pipeline.without("columns").without("event-time").with("upsert", "{key: id}");

    assertThat(maintainOnce().err()).contains("nothing to do", "does not exist");
    assertThat(pipeline.catalog().tableExists(TestPipeline.TABLE)).isFalse();
    assertThat(pipeline.cli().home().resolve("broker")).doesNotExist();
  }

  @Test
  void rewritesAwayTheEqualityDeletesThatKeepARunFromAdoptingATable() throws IOException {
    createWithEqualityDelete("2");
    expected.put("kept", 1L);
    assertThat(pipeline.tryToCatchUp().exits(1).err())
        .contains("equality deletes", "tidewater maintain");

    maintainOnce();

    assertThat(total(pipeline.table(), SnapshotSummary.TOTAL_EQ_DELETES_PROP)).isZero();
    assertThat(pipeline.table().schema().columns()).as("left for a run to adopt").hasSize(3);
    put("new", 1);
    pipeline.catchUp();
    assertComplete();
  }

  @Test
  void aFileWithoutColumnsTakesThemFromTheTable() throws IOException {
    createWithEqualityDelete("3");
    pipeline.withSource("format", "debezium-json").with("maintenance", "{keep-snapshots: 1ms}");
    pipeline.without("columns").without("event-time").with("upsert", "{key: id}");

    maintainOnce();

    assertThat(total(pipeline.table(), SnapshotSummary.TOTAL_EQ_DELETES_PROP)).isZero();
    assertThat(pipeline.table().snapshots()).hasSize(1);
  }

  @Test
  void aTableThatDoesNotFitKeepsItsOwnSettings() throws IOException {
    createWithEqualityDelete("2");
    pipeline.with("columns", "{id: string, revision: string, at: timestamptz}");
    pipeline.with("maintenance", "{keep-snapshots: 1ms}");

    Outcome outcome = maintainOnce();

    assertThat(outcome.err()).contains("keeps its own settings", "revision");
    assertThat(outcome.out()).contains("rewrote").doesNotContain("expired");
  }

  @Test
  void coversARollupsEvents() {
    pipeline.appending().with("job", "rollup");
    pipeline.with("event-time", "{column: at, out-of-orderness: 0s}");
    pipeline.with("rollup", "{window: {tumbling: 1s}, group-by: [id], aggregates: {n: count()}}");
    put("a", 1);
    try (BackgroundCommand run = pipeline.start()) {
      for (int second = 2; second <= 5; second++) {
        awaitCommit(run);
        put("a", second);
      }
      awaitCommit(run);
      run.stop().exits(0);
    }
    List<JsonNode> windows = pipeline.rows();

    assertThat(maintainOnce().out())
        .contains("shop.orders: rewrote", "shop.orders_events: rewrote");

    assertThat(dataFiles(table("_events"))).isOne();
    assertThat(total(table("_events"), SnapshotSummary.TOTAL_RECORDS_PROP)).isEqualTo(5);
    assertThat(pipeline.rows()).containsExactlyInAnyOrderElementsOf(windows);
    pipeline.catchUp("--from-table", "--drain");
    assertThat(pipeline.rows()).map(row -> row.get("n").asInt()).containsExactly(1, 1, 1, 1, 1);
  }

  /** A stranger's table with the rows "kept" and "deleted". */
  private void createWithEqualityDelete(String formatVersion) throws IOException {
    Schema schema =
        new Schema(
            NestedField.required(1, "id", Types.StringType.get()),
            NestedField.optional(2, "revision", Types.LongType.get()),
            NestedField.optional(3, "at", Types.TimestampType.withZone()));
    ((SupportsNamespaces) pipeline.catalog()).createNamespace(TestPipeline.TABLE.namespace());
    Table table =
        pipeline
            .catalog()
            .buildTable(TestPipeline.TABLE, schema)
            .withProperty("format-version", formatVersion)
            .create();
    var names = OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PARQUET).build();
    var writers =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {1})
            .equalityDeleteRowSchema(schema.select("id"))
            .build();
    var rows = writers.newDataWriter(names.newOutputFile(), table.spec(), null);
    try (rows) {
      for (String id : List.of("kept", "deleted")) {
        rows.write(
            GenericRecord.create(schema)
                .copy(
                    "id", id, "revision", 1L, "at", OffsetDateTime.parse("2020-01-01T12:00:00Z")));
      }
    }
    table.newAppend().appendFile(rows.toDataFile()).commit();
    var deletes = writers.newEqualityDeleteWriter(names.newOutputFile(), table.spec(), null);
    try (deletes) {
      deletes.write(GenericRecord.create(schema.select("id")).copy("id", "deleted"));
    }
    table.newRowDelta().addDeletes(deletes.toDeleteFile()).commit();
  }

  private Map<Path, ByteBuffer> bytes() throws IOException {
    Path catalog = pipeline.cli().home().resolve("catalog.db");
    Map<Path, ByteBuffer> bytes =
        new HashMap<>(Map.of(catalog, ByteBuffer.wrap(Files.readAllBytes(catalog))));
    for (Path file : warehouseFiles()) {
      bytes.put(file, ByteBuffer.wrap(Files.readAllBytes(file)));
    }
    return bytes;
  }
}
