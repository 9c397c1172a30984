package io.tidewater.sinks.erasure;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.LocalFileIO;
import io.tidewater.sinks.upkeep.Erasure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A catalog on local disk, with a table of orders that name their customer. */
final class Shop implements AutoCloseable {
  static final String ORDERS = "db.orders";
  static final String SECRET = "a secret";
  static final int CUSTOMER = 3;
  private static final Schema COLUMNS =
      new Schema(
          optional(1, "key", Types.LongType.get()),
          optional(2, "version", Types.LongType.get()),
          optional(CUSTOMER, "customer", Types.LongType.get()),
          optional(4, "_extra", Types.StringType.get()));

  final Catalog catalog;
  private final Path root;
  private final Map<String, String> settings;
  private final Catalogs.OpenCatalog open;

  Shop(Path root) {
    this.root = root;
    this.settings =
        Map.of(
            "type",
            "hadoop",
            "warehouse",
            root.toString(),
            "io-impl",
            LocalFileIO.class.getName(),
            "hadoop.fs.file.impl",
            "org.apache.hadoop.fs.RawLocalFileSystem");
    this.open = Catalogs.open(settings);
    this.catalog = open.catalog();
    create(ORDERS, COLUMNS);
  }

  void create(String name, Schema columns) {
    catalog.createTable(TableIdentifier.parse(name), columns);
  }

  TableSinkBuilder sink(String table) {
    return TableSink.builder(settings, table).secret(SECRET).indexDirectory(root.resolve("index"));
  }

  DirectSink orders() {
    return sink(ORDERS).key("key").orderBy("version").build().openDirect();
  }

  static RowData row(long key, long version, @Nullable Long customer, @Nullable String extra) {
    return GenericRowData.of(key, version, customer, StringData.fromString(extra));
  }

  /** Commits the rows as a job that has just started. */
  void commit(RowData... rows) throws IOException {
    try (DirectSink sink = orders()) {
      Stream.of(rows).forEach(row -> sink.write(new Change.Upsert(row)));
      sink.commit();
    }
  }

  Erasure erasure(String table, List<Object> customers) {
    return new Erasure(catalog, table, CUSTOMER, customers, SECRET, root);
  }

  Erasure.Removed erase(Object... customers) {
    return finish(erasure(ORDERS, List.of(customers)));
  }

  static Erasure.Removed finish(Erasure erasure) {
    Erasure.Removed removed = erasure.remove(erasure.ban());
    assertThat(erasure.prove().traces()).isEmpty();
    return removed;
  }

  Table table(String name) {
    return catalog.loadTable(TableIdentifier.parse(name));
  }

  /** As {@code key@version customer extra}. */
  List<String> rows() {
    return TestTables.rows(table(ORDERS)).stream()
        .map(row -> row.get(0) + "@" + row.get(1) + " " + row.get(2) + " " + row.get(3))
        .toList();
  }

  @Override
  public void close() {
    open.close();
  }
}
