package io.tidewater.testing.deployment.runbooks;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Tools;
import java.io.File;
import java.net.JarURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.spi.ToolProvider;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The job to migrate from. It is compiled here, against the distribution and the copy of Iceberg's
 * Flink runtime in the cluster's jar, which would clash with this JVM's Iceberg.
 */
final class StockJob {
  private static final String MAIN = "StockOrders";

  private final Rehearsal at;
  private final boolean upsert;
  private final Path connector;
  private final Path jar;

  /** Builds the job, and creates its table. */
  StockJob(Rehearsal at, boolean upsert) throws Exception {
    this.at = at;
    this.upsert = upsert;
    var source =
        getClass().getResource("/org/apache/flink/connector/kafka/source/KafkaSource.class");
    connector = Path.of(((JarURLConnection) source.openConnection()).getJarFileURL().toURI());
    jar = build();
    createTable();
  }

  /** Submits it, with options such as {@code -s}, and returns its id once it runs. */
  String submit(String... options) {
    at.site
        .shell()
        .check(
            List.of("flink", "run", "-d"),
            List.of(options),
            List.of("-C", Artifacts.jar().toUri(), "-C", connector.toUri(), "-c", MAIN, jar),
            List.of(at.site.broker().address(), at.name, upsert),
            Json.write(at.site.catalog().properties()));
    return at.flink.awaitJob("stock-" + at.name, "RUNNING");
  }

  /** Waits until it has written a row for each of these that is no delete, and no more. */
  void awaitWritten(Sent sent) {
    long expected = sent.each().size() - (upsert ? sent.deletes() : 0);
    at.await(expected + " rows from the stock sink", () -> written() >= expected);
    assertThat(written()).isEqualTo(expected);
  }

  long written() {
    long rows = 0;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(at.table())) {
      rows += Long.parseLong(snapshot.summary().getOrDefault("added-records", "0"));
    }
    return rows;
  }

  private Path build() throws Exception {
    StringBuilder classPath = new StringBuilder(Artifacts.jar() + File.pathSeparator + connector);
    try (var libraries = Files.list(Tools.flink().resolve("lib"))) {
      libraries.forEach(library -> classPath.append(File.pathSeparator).append(library));
    }
    Path code = Path.of(getClass().getResource("/stock-job/" + MAIN + ".java").toURI());
    String classes = at.folder.resolve("classes").toString();
    Path built = at.folder.resolve("stock.jar");
    run("javac", "-proc:none", "-cp", classPath.toString(), "-d", classes, code.toString());
    run("jar", "-cf", built.toString(), "-C", classes, ".");
    return built;
  }

  private void createTable() {
    var catalog = at.site.catalog().backend();
    Schema schema =
        new Schema(
            List.of(
                required(1, "order_id", Types.StringType.get()),
                optional(2, "revision", Types.LongType.get()),
                optional(3, "status", Types.StringType.get()),
                optional(4, "amount", Types.DecimalType.of(12, 2)),
                optional(5, "updated_at", Types.TimestampType.withZone())),
            upsert ? Set.of(1) : Set.<Integer>of());
    catalog.createTable(
        TableIdentifier.of("shop", at.name),
        schema,
        PartitionSpec.unpartitioned(),
        Map.of("format-version", "2"));
  }

  private static void run(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.out, arguments))
        .as("the exit code of %s", tool)
        .isZero();
  }
}
