package io.tidewater.cli.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A pipeline with many tables, with its own home and a name of its own. In its file and in the
 * names of its topics, {@code NAME} stands for that name and {@code BROKERS} for the broker.
 */
public final class ManyTables implements AutoCloseable {
  private final TestBroker broker;
  private final Path file;
  private final TestPipeline plumbing;

  public ManyTables(TestBroker broker, Path directory) {
    this.broker = broker;
    this.file = directory.resolve("many.yaml");
    this.plumbing = new TestPipeline(broker, directory, broker.newName());
  }

  public String name() {
    return plumbing.name();
  }

  public Cli cli() {
    return plumbing.cli();
  }

  public Map<String, String> catalogProperties() {
    return plumbing.catalogProperties();
  }

  public Catalog catalog() {
    return plumbing.catalog();
  }

  /** Writes its file, to which this adds the name and a short checkpoint interval. */
  public Path write(String yaml) {
    return write(yaml, "200ms");
  }

  /** The same, with another interval. */
  public Path write(String yaml, String checkpointInterval) {
    try {
      return Files.writeString(
          file, fill("name: NAME\ncheckpoint-interval: " + checkpointInterval + "\n" + yaml));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void createTopic(String topic, int partitions) {
    broker.createTopic(fill(topic), partitions, Map.of());
  }

  /** Sends values without keys, in which a single quote stands for a double one. */
  public void send(String topic, int partition, String... values) {
    send(
        Stream.of(values)
            .map(
                value ->
                    new ProducerRecord<>(
                        fill(topic),
                        partition,
                        (byte[]) null,
                        value.replace('\'', '"').getBytes(UTF_8)))
            .toList());
  }

  public void send(List<ProducerRecord<byte[], byte[]>> records) {
    plumbing.send(records);
  }

  /** Runs {@code tidewater <command> <file> <options>} to its end. */
  public Outcome command(String command, Object... options) {
    return cli().run(arguments(command, options));
  }

  /** Starts a command that goes on until it is stopped. */
  public BackgroundCommand start(String command, Object... options) {
    return cli().start(arguments(command, options));
  }

  public Object[] arguments(String command, Object... options) {
    return Stream.concat(Stream.of(command, file), Stream.of(options)).toArray();
  }

  /** Runs until caught up, without maintenance, however that ends. */
  public Outcome tryToCatchUp(Object... options) {
    try (BackgroundCommand run =
        start(
            "run",
            Stream.concat(Stream.of("--until-caught-up", "--no-maintain"), Stream.of(options))
                .toArray())) {
      return run.outcome();
    }
  }

  public Table table(String table) {
    return catalog().loadTable(TableIdentifier.parse(table));
  }

  /** The live job's progress in a table; none if the table does not exist. */
  public Progress progress(String table) {
    return Catalogs.find(catalog(), table)
        .map(found -> TableProgress.of(found, TableProgress.LIVE))
        .orElse(Progress.NONE);
  }

  /** One of the live job's counts in a table. */
  public long count(String table, String count) {
    return progress(table).counts().getOrDefault(count, 0L);
  }

  /**
   * These columns of each row, separated by spaces and sorted, as Iceberg's own reader gives them.
   */
  public List<String> cells(String table, String columns) {
    List<String> rows = new ArrayList<>();
    try (var records = IcebergGenerics.read(table(table)).build()) {
      records.forEach(
          row ->
              rows.add(
                  Stream.of(columns.split(" ", -1))
                      .map(column -> String.valueOf(row.getField(column)))
                      .collect(Collectors.joining(" "))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows.stream().sorted().toList();
  }

  @Override
  public void close() {
    plumbing.close();
  }

  private String fill(String text) {
    return text.replace("NAME", name()).replace("BROKERS", Json.text(broker.address()));
  }
}
