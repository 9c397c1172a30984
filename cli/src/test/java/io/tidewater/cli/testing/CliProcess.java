package io.tidewater.cli.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A command in a process of its own. Closing kills it. */
public final class CliProcess implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Path out = Files.createTempFile("tidewater", ".out");
  private final Path err = Files.createTempFile("tidewater", ".err");
  private final Process process;

  public CliProcess(ProcessBuilder builder) throws IOException {
    process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  /** Waits until standard error has this text. */
  public void awaitNote(String text) {
    await().atMost(PATIENCE).untilAsserted(() -> assertThat(read(err)).contains(text));
  }

  /** Standard output so far. */
  public String out() throws IOException {
    return read(out);
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Sends SIGTERM. */
  public void stop() {
    process.destroy();
  }

  /** Sends SIGKILL, and waits for the end. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Waits for the end. */
  public Outcome outcome() throws IOException, InterruptedException {
    assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).as("it ended").isTrue();
    return new Outcome(process.exitValue(), read(out), read(err));
  }

  @Override
  public void close() throws IOException {
    kill();
    Files.delete(out);
    Files.delete(err);
  }

  // The file may end in half a character.
  private static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }
}
