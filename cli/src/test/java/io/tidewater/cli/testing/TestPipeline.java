package io.tidewater.cli.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.home.Home;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline with its own home, and a topic of its name on the test broker. Unless changed, it is
 * an upsert of {@code id}, {@code revision} and {@code at}, where {@code "op": "delete"} deletes.
 */
public final class TestPipeline implements AutoCloseable {
  public static final TableIdentifier TABLE = TableIdentifier.of("shop", "orders");

  private final Map<String, String> options = new LinkedHashMap<>();
  private final Map<String, String> source = new LinkedHashMap<>();
  private final TestBroker broker;
  private final Path directory;
  private final String name;
  private final Cli cli;
  private boolean upkeep;
  private @Nullable KafkaProducer<byte[], byte[]> producer;
  private @Nullable OpenCatalog catalog;

  /** Reads a new topic with so many partitions. */
  public TestPipeline(TestBroker broker, Path directory, int partitions) {
    this(broker, directory, broker.newTopic(partitions, Map.of()));
  }

  /** Reads this topic, and does not create it. */
  public TestPipeline(TestBroker broker, Path directory, String topic) {
    this.broker = broker;
    this.directory = directory;
    this.name = topic;
    this.cli = new Cli(Home.open(directory.resolve("home")).root());
    withSource("topics", "[" + topic + "]");
    withSource("brokers", Json.text(broker.address()));
    with("name", topic);
    with("job", "upsert");
    with("columns", "{id: string, revision: long, at: timestamptz}");
    with("event-time", "{column: at}");
    with("upsert", "{key: id, order-by: revision, delete-when: {field: op, equals: delete}}");
    with("checkpoint-interval", "200ms");
    withTable("");
  }

  /** Sets a top-level option to one line of YAML. */
  public TestPipeline with(String option, String yaml) {
    options.put(option, yaml);
    return this;
  }

  /** Leaves a top-level option out. */
  public TestPipeline without(String option) {
    options.remove(option);
    return this;
  }

  /** Sets an option under {@code source}. */
  public TestPipeline withSource(String option, String yaml) {
    source.put(option, yaml);
    return this;
  }

  /** Sets the options under {@code table} other than its name, such as {@code "sort-by: id"}. */
  public TestPipeline withTable(String yaml) {
    return with("table", "{name: %s, %s}".formatted(TABLE, yaml));
  }

  /** Makes it an ingest, which appends every record. */
  public TestPipeline appending() {
    options.remove("upsert");
    return with("job", "ingest");
  }

  /** Lets the runs that this starts do their own upkeep, which changes files and snapshots. */
  public TestPipeline withUpkeep() {
    upkeep = true;
    return this;
  }

  /** The name of the pipeline and of its topic. */
  public String name() {
    return name;
  }

  public Cli cli() {
    return cli;
  }

  /** Writes the pipeline file as it now stands. */
  public Path file() {
    String text = entries(options, "") + "source:\n" + entries(source, "  ");
    Path file = directory.resolve("pipeline.yaml");
    try {
      // Left alone if it is the same, since a command may be reading it.
      return Files.exists(file) && Files.readString(file).equals(text)
          ? file
          : Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends values without keys, and waits until the broker has them. */
  public void send(int partition, String... values) {
    send(
        Arrays.stream(values)
            .map(
                value ->
                    new ProducerRecord<>(name, partition, (byte[]) null, value.getBytes(UTF_8)))
            .toList());
  }

  /** Sends records, and waits until the broker has them. */
  public synchronized void send(List<ProducerRecord<byte[], byte[]>> records) {
    if (producer == null) {
      producer =
          new KafkaProducer<>(
              // With several requests in flight, a topic that is only just made can refuse the
              // first.
              Map.of(
                  "bootstrap.servers",
                  broker.address(),
                  "max.in.flight.requests.per.connection",
                  1),
              new ByteArraySerializer(),
              new ByteArraySerializer());
    }
    var failure = new CompletableFuture<Void>();
    for (ProducerRecord<byte[], byte[]> record : records) {
      var unused =
          producer.send(
              record,
              (metadata, refusal) -> {
                if (refusal != null) {
                  failure.completeExceptionally(refusal);
                }
              });
    }
    producer.flush();
    failure.getNow(null);
  }

  /** Runs {@code tidewater <command> <file> <options>} to its end. */
  public Outcome command(String command, Object... commandOptions) {
    return cli.run(arguments(command, commandOptions));
  }

  /** The arguments of a command on this pipeline. */
  public Object[] arguments(String command, Object... commandOptions) {
    return Stream.concat(Stream.of(command, file()), Arrays.stream(commandOptions)).toArray();
  }

  /** Runs until caught up, however that ends. */
  public Outcome tryToCatchUp(Object... runOptions) {
    Object[] all =
        Stream.concat(Stream.of("--until-caught-up"), Arrays.stream(runOptions)).toArray();
    try (BackgroundCommand run = start(all)) {
      return run.outcome();
    }
  }

  /** Runs until caught up, and asserts success. */
  public Outcome catchUp(Object... runOptions) {
    return tryToCatchUp(runOptions).exits(0);
  }

  /** Starts a run that goes on until it is stopped. */
  public BackgroundCommand start(Object... runOptions) {
    List<Object> all = new ArrayList<>(List.of(runOptions));
    if (!upkeep && !all.contains("--no-maintain")) {
      all.add("--no-maintain");
    }
    return cli.start(arguments("run", all.toArray()));
  }

  /** Waits until the table has accounted for at least so many records. */
  public void awaitRead(BackgroundCommand run, long records) {
    run.awaitThat(records + " records were committed", () -> count("read") >= records);
  }

  /** What {@code scan} prints. */
  public List<JsonNode> rows() {
    return command("scan").exits(0).lines().stream().map(Json::parse).toList();
  }

  /** These columns of what {@code scan} prints with these options, parted by spaces, sorted. */
  public List<String> cells(String columns, Object... scanOptions) {
    return command("scan", scanOptions).exits(0).lines().stream()
        .map(Json::parse)
        .map(
            row ->
                Stream.of(columns.split(" ", -1))
                    .map(column -> row.required(column).asText())
                    .collect(joining(" ")))
        .sorted()
        .toList();
  }

  /** What {@code peek dead} prints. */
  public List<JsonNode> deadLetters() {
    return command("peek", "dead").exits(0).lines().stream().map(Json::parse).toList();
  }

  /** What {@code status --json --brief} prints. */
  public JsonNode status() {
    return Json.parse(command("status", "--json", "--brief").exits(0).out());
  }

  /** One of the counts of the status. */
  public long count(String count) {
    return status().required("counts").required(count).asLong();
  }

  /** The properties of the home's catalog. */
  public Map<String, String> catalogProperties() {
    return Home.open(cli.home()).catalog();
  }

  /** The home's catalog. */
  public synchronized Catalog catalog() {
    if (catalog == null) {
      catalog = Catalogs.open(catalogProperties());
    }
    return catalog.catalog();
  }

  /** The table as it is now. */
  public Table table() {
    return catalog().loadTable(TABLE);
  }

  @Override
  public synchronized void close() {
    if (producer != null) {
      producer.close();
    }
    if (catalog != null) {
      catalog.close();
    }
  }

  private static String entries(Map<String, String> entries, String indent) {
    return entries.entrySet().stream()
        .map(entry -> indent + entry.getKey() + ": " + entry.getValue() + "\n")
        .collect(joining());
  }
}
