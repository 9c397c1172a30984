package io.tidewater.testing.deployment.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.awaitility.Awaitility;

/** A process that dies, with all that it started, when it is closed or when this JVM dies. */
public final class Child implements AutoCloseable {
  // Nothing is written to standard input, so the read ends when this JVM lets go of the pipe.
  private static final String WATCHED =
      "{ read -r; kill -9 0; } <&0 >/dev/null 2>&1 & exec \"$@\" </dev/null";

  private final Process process;
  private final Path log;

  Child(ProcessBuilder builder, Path log) {
    List<String> command = new ArrayList<>(List.of("setsid", "bash", "-c", WATCHED, "child"));
    command.addAll(builder.command());
    this.log = log;
    try {
      process = builder.command(command).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** What it has printed so far. */
  public String log() {
    return read(log);
  }

  /** Waits for a condition, which may throw meanwhile. Fails with the log if the process ends. */
  public void await(String what, Callable<Boolean> condition) {
    AtomicBoolean met = new AtomicBoolean();
    Awaitility.await(what + " (see " + log + ")")
        .atMost(Shell.PATIENCE)
        .pollInterval(Duration.ofMillis(250))
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .ignoreExceptionsMatching(thrown -> thrown instanceof Exception)
        .until(() -> !isAlive() || (condition.call() && met.compareAndSet(false, true)));
    if (!met.get()) {
      throw new AssertionError("Ended while waiting for " + what + ":\n" + tail(log()));
    }
  }

  /** Waits for the end, and returns the exit code. */
  public int waitFor(Duration patience) {
    try {
      if (!process.waitFor(patience.toMillis(), TimeUnit.MILLISECONDS)) {
        close();
        throw new AssertionError("Still running after " + patience + ":\n" + tail(log()));
      }
      return process.exitValue();
    } catch (InterruptedException e) {
      close();
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** Ends it as {@code kill} does, and waits. */
  public void terminate() {
    process.toHandle().destroy();
    waitFor(Shell.PATIENCE);
  }

  /** Ends it as {@code kill -9} does, and waits. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String tail(String text) {
    return text.substring(Math.max(0, text.length() - 12_000));
  }
}
