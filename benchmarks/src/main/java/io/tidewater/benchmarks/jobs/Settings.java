package io.tidewater.benchmarks.jobs;

import io.tidewater.sinks.catalog.LocalFileIO;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;

/** What all contenders share. The pipeline files say the same. */
public final class Settings {
  public static final int PARALLELISM = 2;
  public static final String TABLE = "bench.result";

  private Settings() {}

  /** The name of a shop's table, in the benchmarks with many. */
  public static String tableOf(String shop) {
    return "bench." + shop;
  }

  /** The catalog of the run in this folder. */
  public static Map<String, String> catalog(Path folder) {
    return Map.of(
        "catalog-impl",
        "org.apache.iceberg.jdbc.JdbcCatalog",
        "uri",
        "jdbc:sqlite:" + catalogFile(folder) + "?busy_timeout=60000",
        "warehouse",
        folder.resolve("warehouse").toString(),
        "io-impl",
        LocalFileIO.class.getName());
  }

  /** The database of that catalog. */
  public static Path catalogFile(Path folder) {
    return folder.resolve("catalog.db");
  }

  static Configuration flink(Path folder) {
    return Configuration.fromMap(
        Map.of(
            "parallelism.default",
            String.valueOf(PARALLELISM),
            "execution.checkpointing.interval",
            "10s",
            "execution.checkpointing.dir",
            "file://" + folder.resolve("checkpoints"),
            "io.tmp.dirs",
            folder.toString(),
            "restart-strategy.type",
            "none",
            "jobmanager.bind-host",
            "127.0.0.1",
            "taskmanager.bind-host",
            "127.0.0.1",
            "taskmanager.host",
            "127.0.0.1",
            "rest.bind-address",
            "127.0.0.1",
            "rest.bind-port",
            "0"));
  }
}
