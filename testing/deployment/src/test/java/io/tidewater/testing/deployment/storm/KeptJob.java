package io.tidewater.testing.deployment.storm;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Child;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** One of a pipeline's jobs, which is started again whenever it ends, as Kubernetes would. */
final class KeptJob implements AutoCloseable {
  private final Shell shell;
  private final Path folder;
  private final List<Object> command;
  private final List<String> ownEndings = new ArrayList<>();
  private final BooleanSupplier isCatalogStalling;
  private Child process;

  /** A process that ended during a stall can commit after its successor has begun. */
  private int commitsLeftBehind;

  private int starts;
  private int kills;

  /** Each job has a home of its own, so no lock of the command's keeps them apart. */
  KeptJob(Shell shell, Path folder, BooleanSupplier isCatalogStalling, Object... words)
      throws IOException {
    this.isCatalogStalling = isCatalogStalling;
    this.shell = shell;
    this.folder = Files.createDirectories(folder);
    this.command = List.of("tidewater", List.of(words), "--home", folder.resolve("home"));
    start(List.of());
  }

  /** Kills it as {@code kill -9} does, and starts it with these options. */
  synchronized void kill(List<String> options) {
    revive();
    process.close();
    kills++;
    start(options);
  }

  /** Starts it again if it has ended by itself, which only a fault of the moment may make it do. */
  synchronized void revive() {
    if (process.isAlive()) {
      return;
    }
    List<String> said = process.log().lines().toList();
    String words =
        folder.getFileName()
            + ", start "
            + starts
            + ": "
            + String.join(" ", said.subList(Math.max(0, said.size() - 2), said.size()));
    ownEndings.add(words);
    boolean dropsState = words.contains("--from-table");
    if (dropsState) {
      assertThat(words).contains("second copy");
      assertThat(commitsLeftBehind--).as("commits left behind, to explain %s", words).isPositive();
    }
    start(dropsState && folder.endsWith("live") ? List.of("--from-table") : List.of());
  }

  synchronized int kills() {
    return kills;
  }

  /** The last words of each process that ended without being killed. */
  synchronized List<String> ownEndings() {
    return List.copyOf(ownEndings);
  }

  @Override
  public synchronized void close() {
    process.close();
  }

  private void start(List<String> options) {
    commitsLeftBehind += isCatalogStalling.getAsBoolean() ? 1 : 0;
    process =
        shell.start(
            folder.resolve(++starts + ".log"),
            Stream.concat(command.stream(), options.stream()).toArray());
  }
}
