package io.tidewater.cli.view;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A home with a keyed table of orders that is written without Kafka, and views of it. */
final class ViewHome implements AutoCloseable {
  final Cli cli;
  private final Path directory;
  private final Catalogs.OpenCatalog open;
  private final DirectSink orders;
  private long version;

  ViewHome(Path directory) {
    this.directory = directory;
    this.cli = new Cli(directory.resolve("home"));
    Map<String, String> properties = Home.open(cli.home()).catalog();
    this.open = Catalogs.open(properties);
    ((SupportsNamespaces) open.catalog()).createNamespace(Namespace.of("shop"));
    open.catalog()
        .buildTable(
            TableIdentifier.of("shop", "orders"),
            new Schema(
                NestedField.required(1, "id", Types.IntegerType.get()),
                NestedField.optional(2, "city", Types.StringType.get()),
                NestedField.optional(3, "amount", Types.LongType.get()),
                NestedField.required(4, "version", Types.LongType.get())))
        .withProperty("tidewater.key", "id")
        .create();
    this.orders =
        TableSink.builder(properties, "shop.orders")
            .key("id")
            .orderBy("version")
            .build()
            .openDirect();
  }

  void order(int id, @Nullable String city, long amount) throws IOException {
    orders.write(
        new Change.Upsert(GenericRowData.of(id, StringData.fromString(city), amount, ++version)));
    orders.commit();
  }

  /** Writes the file of the view {@code shop.<name>}, with these further lines. */
  Path view(String name, String query, String... lines) throws IOException {
    return Files.writeString(
        directory.resolve(name + ".yaml"),
        "name: %s\njob: view\ntable: {name: shop.%s}\nview:\n  query: |\n%s%s"
            .formatted(name, name, query.indent(4), String.join("\n", lines)));
  }

  Outcome catchUp(Path view, Object... options) {
    return cli.run(
            Stream.concat(Stream.of("run", view, "--until-caught-up"), Stream.of(options))
                .toArray())
        .exits(0);
  }

  /** The lines of a command's result, with single quotes. */
  List<String> lines(Object... arguments) {
    return cli.run(arguments).exits(0).lines().stream()
        .map(line -> line.replace('"', '\''))
        .toList();
  }

  void create(String name, NestedField... columns) {
    open.catalog().createTable(TableIdentifier.of("shop", name), new Schema(columns));
  }

  Table table(String name) {
    return open.catalog().loadTable(TableIdentifier.of("shop", name));
  }

  @Override
  public void close() {
    orders.close();
    open.close();
  }
}
