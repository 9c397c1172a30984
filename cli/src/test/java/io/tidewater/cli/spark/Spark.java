package io.tidewater.cli.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import io.tidewater.sinks.catalog.Catalogs;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogProperties;

/** Spark in local mode, in a process of its own. */
final class Spark implements AutoCloseable {
  /** A JDBC catalog keeps its tables under its name, so Spark must use the same. */
  static final String CATALOG = Catalogs.DEFAULT_NAME;

  private static final int ATTEMPTS = 20;
  private static final Pattern CONFLICT =
      Pattern.compile("iceberg\\.exceptions\\.(CommitFailed|Validation)Exception");

  private final Path log;
  private final Process process;
  private final Writer statements;
  private final BufferedReader answers;

  /** Takes the {@code target} folder of {@code testing/spark} as {@code build}. */
  Spark(Path build, Path directory, Map<String, String> catalog) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx1g", "-Xmn300m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("-XX:ReservedCodeCacheSize=256m", "-Djava.io.tmpdir=" + directory));
    command.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"));
    for (String open :
        "java.lang java.lang.invoke java.net java.nio java.util sun.nio.ch sun.util.calendar"
            .split(" ", -1)) {
      command.add("--add-opens=java.base/" + open + "=ALL-UNNAMED");
    }
    String prefix = "-Dspark.sql.catalog." + CATALOG;
    command.add(prefix + "=org.apache.iceberg.spark.SparkCatalog");
    command.add(prefix + ".cache-enabled=false");
    catalog.forEach(
        (key, value) -> {
          // Spark has none of Tidewater's classes, and reads the same files through Hadoop.
          if (!key.equals(CatalogProperties.FILE_IO_IMPL)) {
            command.add(prefix + "." + key + "=" + value);
          }
        });
    String libraries = Files.readString(build.resolve("classpath.txt"));
    command.addAll(List.of("-cp", build.resolve("classes") + File.pathSeparator + libraries));
    command.add("io.tidewater.testing.spark.SqlShell");

    log = directory.resolve("spark.log");
    var builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    builder.environment().put("SPARK_LOCAL_HOSTNAME", "localhost");
    process = builder.redirectError(log.toFile()).start();
    statements = process.outputWriter(UTF_8);
    answers = process.inputReader(UTF_8);
  }

  /** Runs a statement, again if it loses to another writer, and returns its rows. */
  List<JsonNode> sql(String statement) throws IOException {
    long start = System.nanoTime();
    int attempts = 0;
    JsonNode answer;
    do {
      answer = ask(statement);
    } while (++attempts < ATTEMPTS && CONFLICT.matcher(answer.path("error").asText()).find());
    System.out.printf(
        "Spark, %d ms, attempt %d: %s%n",
        (System.nanoTime() - start) / 1_000_000, attempts, statement);
    assertThat(answer.path("error").asText()).as(statement).isEmpty();
    return answer.required("rows").valueStream().toList();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private JsonNode ask(String statement) throws IOException {
    String answer = null;
    if (process.isAlive()) {
      statements.write(statement + "\n");
      statements.flush();
      answer = answers.readLine();
    }
    if (answer == null) {
      throw new IllegalStateException("Spark ended: " + Files.readString(log));
    }
    return Json.parse(answer);
  }
}
