package io.tidewater.cli.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.Main;
import io.tidewater.cli.terminal.StopSignal;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A command on a thread of its own. Closing stops it. */
public final class BackgroundCommand implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final StopSignal stop = new StopSignal();
  private final CompletableFuture<Integer> exitCode;

  BackgroundCommand(List<String> arguments, Map<String, String> environment) {
    exitCode =
        CompletableFuture.supplyAsync(
            () -> Main.execute(arguments, environment, out, err, stop),
            command -> new Thread(command, "background-command").start());
  }

  /** Waits for a condition, and fails at once if the command ends without it. */
  public void awaitThat(String what, Callable<Boolean> condition) {
    await(what)
        .atMost(PATIENCE)
        .until(
            () -> {
              boolean ended = hasEnded();
              boolean met = condition.call();
              if (ended && !met) {
                throw new IllegalStateException("It ended before " + what + ": " + outcome());
              }
              return met;
            });
  }

  /** Waits until standard error has this text. */
  public void awaitNote(String text) {
    awaitThat(text, () -> err.toString(UTF_8).contains(text));
  }

  /** Waits until standard output has this text. */
  public void awaitOutput(String text) {
    awaitThat(text, () -> out.toString(UTF_8).contains(text));
  }

  public boolean hasEnded() {
    return exitCode.isDone();
  }

  /** Does what Ctrl-C does, and waits for the end. */
  public Outcome stop() {
    stop.request();
    return outcome();
  }

  /** Waits for the end. */
  public Outcome outcome() {
    int code = exitCode.copy().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    return new Outcome(code, out.toString(UTF_8), err.toString(UTF_8));
  }

  @Override
  public void close() {
    stop();
  }
}
