package io.tidewater.cli.debezium;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.TestBroker;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;

/** Debezium's embedded engine in a process of its own, whatever its connector. */
final class RelayProcess implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  final Path settings;
  final Path offsets;
  private final TestBroker broker;
  private final Path build;
  private CliProcess process;

  /** Takes the {@code target} folder of {@code testing/debezium} as {@code build}. */
  RelayProcess(TestBroker broker, Path build, Path directory) {
    this.broker = broker;
    this.build = build;
    settings = directory.resolve("connector.properties");
    offsets = directory.resolve("connector.offsets");
  }

  void start() throws IOException {
    String libraries = Files.readString(build.resolve("classpath.txt"));
    process =
        new CliProcess(
            new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                build.resolve("classes") + File.pathSeparator + libraries,
                "io.tidewater.testing.debezium.Relay",
                broker.address(),
                settings.toString()));
  }

  /** Waits for a condition, and fails at once if the connector has ended. */
  void awaitThat(String what, Callable<Boolean> condition) {
    await(what)
        .atMost(PATIENCE)
        .until(
            () -> {
              if (!process.isAlive()) {
                throw new IllegalStateException("The connector ended: " + process.outcome());
              }
              return condition.call();
            });
  }

  /** The connector's stored place in the log, once it has this field. */
  byte[] placeWith(String field) {
    return await()
        .atMost(PATIENCE)
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(this::readOffsets, bytes -> new String(bytes, ISO_8859_1).contains(field));
  }

  /** Kills the connector, and leaves it an earlier place, so that it will send changes again. */
  void killAndRewind(byte[] place) throws IOException {
    close();
    Files.write(offsets, place);
  }

  @Override
  public void close() throws IOException {
    if (process != null) {
      process.close();
      process = null;
    }
  }

  // The connector rewrites the file in place. Parsing throws if it is half written.
  private byte[] readOffsets() throws IOException, ClassNotFoundException {
    byte[] bytes = Files.readAllBytes(offsets);
    try (var parser = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
      parser.readObject();
    }
    return bytes;
  }
}
