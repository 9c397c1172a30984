package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.LocalFileIO;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty SQLite catalog. */
abstract class CatalogFixture {
  static final TableIdentifier ORDERS = TableIdentifier.of("shop", "orders");

  @TempDir Path home;
  private Catalogs.OpenCatalog open;

  @BeforeEach
  void openCatalog() {
    open = connect();
  }

  @AfterEach
  void closeCatalog() {
    open.close();
  }

  Catalog catalog() {
    return open.catalog();
  }

  Catalogs.OpenCatalog connect() {
    return Catalogs.open(
        Map.of(
            "type",
            "jdbc",
            "uri",
            "jdbc:sqlite:" + home.resolve("catalog.db"),
            "warehouse",
            home.resolve("warehouse").toString(),
            "io-impl",
            LocalFileIO.class.getName()));
  }

  Pipeline pipeline(String... blocks) {
    return PipelineTexts.read(home, PipelineTexts.with(blocks)).pipeline();
  }

  TableSetup plan(String... blocks) {
    return TableSetup.plan(pipeline(blocks), catalog());
  }

  static List<String> requiredColumns(Table table) {
    return table.schema().columns().stream()
        .filter(NestedField::isRequired)
        .map(NestedField::name)
        .toList();
  }
}
