package io.tidewater.jobs.maintain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableMark;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.pipeline.yaml.PipelineText;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyTablesMaintenanceTest {
  private static final String FILE =
      """
      name: p
      job: ingest
      columns: {id: string, at: timestamptz}
      event-time: {column: at}
      source: {topic-pattern: 'in\\.(.+)'}
      table: {name: 'db.{1}'}
      """;
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "id", Types.StringType.get()));

  /** Beside a stream, so many files of one size are merged. */
  private static final int TIER = 10;

  private final TableSet set =
      (TableSet)
          PipelineDefinition.of(
              new PipelineText("p.yaml", FILE, Map.of(), Destination.THIS_PROCESS));
  private final List<String> loaded = new ArrayList<>();
  private final List<String> compacted = new ArrayList<>();
  private final AtomicLong clock = new AtomicLong();
  private Consumer<String> onLoad = name -> {};
  private Maintainer maintenance;

  private final InMemoryCatalog catalog =
      new InMemoryCatalog() {
        @Override
        public Table loadTable(TableIdentifier name) {
          loaded.add(name.name());
          onLoad.accept(name.name());
          return super.loadTable(name);
        }
      };

  @BeforeEach
  void open(@TempDir Path scratch) {
    catalog.initialize("test", Map.of());
    catalog.createNamespace(Namespace.of("db"));
    maintenance = new ManyTablesMaintenance(set, catalog, scratch, clock::get);
  }

  @AfterEach
  void close() throws IOException {
    catalog.close();
  }

  @Test
  void takesUpTablesThatAppearAndLeavesOthersAlone() throws IOException {
    fill(create("a"), "x");
    fill(createUnmarked("foreign"), "x");
    round();
    fill(create("b"), "x");
    round();

    assertThat(compacted).containsExactly("db.a 10", "db.b 10");
  }

  @Test
  void aTableThatFailsIsNamedAndKeepsNoOtherFromItsTurn() throws IOException {
    create("a");
    Table damaged = create("b");
    damaged.io().deleteFile(fill(damaged, "x"));
    fill(create("c"), "x");
    createUnmarked("closed");
    onLoad =
        name -> {
          if (name.equals("a")) {
            throw new IllegalStateException("Its metadata is torn");
          } else if (name.equals("closed")) {
            throw new ForbiddenException("Not yours");
          }
        };

    for (int round = 0; round < 2; round++) {
      assertThatThrownBy(this::round)
          .hasMessageContainingAll("2 of the tables", "db.a: Its metadata is torn", "db.b: ");
    }
    assertThat(compacted).containsExactly("db.c 10");
  }

  @Test
  void anUnchangedTableIsSeldomLoadedAndStillGetsTurnsForWhatTimeBrings() throws IOException {
    Table table = create("a");
    round();
    loaded.clear();
    roundsFor(Duration.ofMinutes(59));
    assertThat(loaded).containsOnly("a").hasSizeLessThan(10);

    // Only a turn looks for the tombstones. They come after about 1, 3, 7, 15 and 23 hours.
    roundsFor(Duration.ofHours(24));
    assertThat(loaded).filteredOn("a_tombstones"::equals).hasSize(5);

    fill(table, "x");
    roundsFor(Duration.ofMinutes(10));
    assertThat(compacted).containsExactly("db.a 10");
  }

  @Test
  void aLongCompactionTakesTurnsWithTheOtherTables() throws IOException {
    Table big = create("a");
    for (String partition : List.of("x", "y", "z")) {
      fill(big, partition);
    }
    fill(create("b"), "x");
    onLoad =
        name -> {
          if (name.equals("a_tombstones") && compacted.size() < 4) {
            clock.addAndGet(Duration.ofMinutes(2).toNanos());
          }
        };

    round();

    assertThat(compacted).containsExactly("db.a 10", "db.b 10", "db.a 10", "db.a 10");
  }

  private void roundsFor(Duration time) {
    for (long minute = 0; minute < time.toMinutes(); minute++) {
      clock.addAndGet(Duration.ofMinutes(1).toNanos());
      round();
    }
  }

  private void round() {
    maintenance.round(
        Effort.STEADY,
        outcome -> {
          if (outcome.chore() == Chore.COMPACT) {
            compacted.add(outcome.table() + " " + outcome.count());
          }
        });
  }

  private Table create(String name) {
    Table table = createUnmarked(name);
    var route = new TableRoute("db." + name, 0, List.of("in." + name), null);
    TableInventory.mark(set, table, route, TableMark.Creator.OTHER);
    return table;
  }

  private Table createUnmarked(String name) {
    return catalog.createTable(
        TableIdentifier.of("db", name),
        SCHEMA,
        PartitionSpec.builderFor(SCHEMA).identity("id").build());
  }

  /** Adds enough files to a partition for a compaction, and returns the last one's location. */
  private static String fill(Table table, String partition) throws IOException {
    Record row = GenericRecord.create(SCHEMA).copy("id", partition);
    AppendFiles append = table.newAppend();
    String location = "";
    for (int file = 0; file < TIER; file++) {
      location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
      DataWriter<Record> writer =
          Parquet.writeData(table.io().newOutputFile(location))
              .forTable(table)
              .withPartition(row)
              .createWriterFunc(GenericParquetWriter::create)
              .build();
      try (writer) {
        writer.write(row);
      }
      append.appendFile(writer.toDataFile());
    }
    append.commit();
    return location;
  }
}
