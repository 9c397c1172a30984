package io.tidewater.examples;

import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;

/** Runs {@link Thermometers} in this JVM until Ctrl-C, and prints the table when it changes. */
public final class RunThermometers {
  static final Map<String, String> FLINK =
      Map.of(
          "execution.checkpointing.interval", "500ms",
          "parallelism.default", "1",
          "jobmanager.bind-host", "127.0.0.1",
          "taskmanager.bind-host", "127.0.0.1",
          "rest.bind-address", "127.0.0.1");

  private RunThermometers() {}

  /** Takes the address of a broker with the topic {@code temperatures}, and a folder for tables. */
  public static void main(String[] args) throws Exception {
    if (args.length != 2) {
      System.err.println("Usage: RunThermometers BROKERS WAREHOUSE");
      System.exit(2);
    }
    var catalog =
        Map.of("type", "hadoop", "warehouse", Path.of(args[1]).toAbsolutePath().toString());
    try (var open = Catalogs.open(catalog)) {
      var flink = StreamExecutionEnvironment.createLocalEnvironment(Configuration.fromMap(FLINK));
      Thermometers.addTo(flink, new KafkaAccess(args[0], Map.of()), catalog);
      Table table = open.catalog().loadTable(TableIdentifier.parse(Thermometers.TABLE));
      var ended = flink.executeAsync().getJobExecutionResult();
      Map<String, Double> shown = Map.of();
      while (!ended.isDone()) {
        Map<String, Double> latest = temperatures(table);
        if (!latest.equals(shown)) {
          System.out.println(latest);
          shown = latest;
        }
        Thread.sleep(500);
      }
      ended.join();
    }
  }

  private static Map<String, Double> temperatures(Table table) throws IOException {
    table.refresh();
    Map<String, Double> found = new TreeMap<>();
    try (var rows = IcebergGenerics.read(table).build()) {
      rows.forEach(
          row -> found.put((String) row.getField("sensor"), (Double) row.getField("fahrenheit")));
    }
    return found;
  }
}
