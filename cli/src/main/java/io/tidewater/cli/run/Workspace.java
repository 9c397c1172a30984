package io.tidewater.cli.run;

import io.tidewater.cli.home.Home;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/**
 * A pipeline's folders under the home, for whoever holds its lock. Each run has a numbered folder
 * of checkpoints, because Flink's own numbers begin again when there is no state.
 */
public final class Workspace {
  private static final int LOOKS = 5;
  private static final String CHECKPOINTS = "checkpoints";
  private static final String RUN = "run-";
  private static final String CHECKPOINT = "chk-";
  private static final String SAVEPOINT = "savepoint-";

  private final Path runs;
  private final Path scratch;

  /** Opens the folders, and clears the scratch files of an earlier run. */
  public Workspace(Home home, String pipeline) throws IOException {
    this.runs = Files.createDirectories(home.directory(CHECKPOINTS).resolve(pipeline));
    this.scratch = home.directory("work").resolve(pipeline);
    FileUtils.deleteDirectory(scratch.toFile());
    Files.createDirectories(scratch);
  }

  /** For the key index and Flink's temporary files. */
  public Path scratch() {
    return scratch;
  }

  /** Deletes every checkpoint and savepoint. */
  public void dropState() throws IOException {
    // Oldest first, so that a crash half-way cannot bring back older state.
    for (Path run : numbered(runs, RUN)) {
      FileUtils.deleteDirectory(run.toFile());
    }
  }

  /** The newest checkpoint or savepoint, if any. All other runs are deleted. */
  public Optional<Path> keepNewestState() throws IOException {
    List<Path> all = numbered(runs, RUN);
    Optional<Path> newest = Optional.empty();
    for (int i = all.size() - 1; i >= 0; i--) {
      if (newest.isEmpty()) {
        newest = newestIn(all.get(i));
        if (newest.isPresent()) {
          continue;
        }
      }
      FileUtils.deleteDirectory(all.get(i).toFile());
    }
    return newest;
  }

  /** The state that a run would restore. This needs no lock, and changes nothing. */
  public static Optional<Path> newestState(Home home, String pipeline) throws IOException {
    Path runs = home.root().resolve(CHECKPOINTS).resolve(pipeline);
    for (int attempt = 1; Files.isDirectory(runs); attempt++) {
      try {
        Optional<Path> newest = Optional.empty();
        for (Path run : numbered(runs, RUN)) {
          Optional<Path> state = newestIn(run);
          newest = state.isPresent() ? state : newest;
        }
        return newest;
      } catch (UncheckedIOException | NoSuchFileException e) {
        // A running job deletes its older checkpoints meanwhile.
        if (attempt == LOOKS) {
          throw e;
        }
      }
    }
    return Optional.empty();
  }

  Path newRun() throws IOException {
    long last = numbered(runs, RUN).stream().mapToLong(run -> number(run, RUN)).max().orElse(0);
    return Files.createDirectory(runs.resolve(RUN + (last + 1)));
  }

  /** Flink writes {@code _metadata} last, and at once. */
  public static boolean isComplete(Path state) {
    return Files.isRegularFile(state.resolve("_metadata"));
  }

  private static Optional<Path> newestIn(Path run) throws IOException {
    try (Stream<Path> files = Files.walk(run, 2)) {
      return files
          .filter(
              path ->
                  name(path).matches(CHECKPOINT + "\\d{1,18}") || name(path).startsWith(SAVEPOINT))
          .filter(Workspace::isComplete)
          // A run stops with its savepoint, so that is newer than its checkpoints.
          .max(
              Comparator.comparingLong(
                  path ->
                      name(path).startsWith(SAVEPOINT)
                          ? Long.MAX_VALUE
                          : number(path, CHECKPOINT)));
    }
  }

  private static List<Path> numbered(Path directory, String prefix) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .filter(path -> name(path).matches(prefix + "\\d{1,18}"))
          .sorted(Comparator.comparingLong(path -> number(path, prefix)))
          .toList();
    }
  }

  private static long number(Path path, String prefix) {
    return Long.parseLong(name(path).substring(prefix.length()));
  }

  private static String name(Path path) {
    return String.valueOf(path.getFileName());
  }
}
