package io.tidewater.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.home.HeldLock;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.terminal.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The folder {@code demo} in a home. It is a home of its own, held by one demo at a time. */
public final class DemoFolder implements AutoCloseable {
  private static final String MARKER = ".made-by-tidewater-demo";
  private static final String PIPELINE = "orders.yaml";
  private static final String ROLLUP = "sales.yaml";
  private static final String VIEW = "revenue.yaml";
  private static final String LOCK = "demo";

  private final Home home;
  private final HeldLock lock;

  private DemoFolder(Home home, HeldLock lock) {
    this.home = home;
    this.lock = lock;
  }

  /**
   * Makes the folder, or empties the one that an earlier demo made, and writes the pipeline files.
   *
   * @throws CommandException if it is somebody else's, or in use
   */
  public static DemoFolder claimIn(Path parent) throws IOException {
    Home home = Home.open(makeOrRecognize(Home.open(parent).root().resolve("demo")));
    HeldLock lock =
        home.tryLock(LOCK, HeldLock.Mode.EXCLUSIVE).orElseThrow(() -> inUse(home, "demo"));
    DemoFolder folder = new DemoFolder(home, lock);
    try {
      folder.startAfresh();
      return folder;
    } catch (IOException | RuntimeException e) {
      folder.close();
      throw e;
    }
  }

  /** The absolute path. */
  public Path root() {
    return home.root();
  }

  /** The pipeline file of the upsert job. */
  public Path pipelineFile() {
    return root().resolve(PIPELINE);
  }

  Path rollupFile() {
    return root().resolve(ROLLUP);
  }

  Path viewFile() {
    return root().resolve(VIEW);
  }

  @Override
  public void close() {
    lock.close();
  }

  private static Path makeOrRecognize(Path folder) {
    try {
      Files.createFile(Files.createDirectory(folder).resolve(MARKER));
    } catch (FileAlreadyExistsException e) {
      if (Files.isSymbolicLink(folder) || !Files.exists(folder.resolve(MARKER))) {
        throw CommandException.failed(
            "The demo did not make %s, and leaves it alone. Move it, or choose another --home."
                .formatted(folder));
      }
    } catch (IOException e) {
      throw CommandException.failed(
          "Cannot make %s: %s. Choose another --home."
              .formatted(folder, CommandException.reason(e)),
          e);
    }
    return folder;
  }

  private void startAfresh() throws IOException {
    // Lock files stay: a new file of the same name would be a second lock.
    Path locks = home.directory("locks");
    requireNoOtherCommand(locks);
    Set<Path> kept = Set.of(root(), root().resolve(MARKER));
    try (Stream<Path> all = Files.walk(root())) {
      for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
        if (!kept.contains(path) && !path.startsWith(locks)) {
          Files.delete(path);
        }
      }
    }
    for (String name : List.of(PIPELINE, ROLLUP, VIEW)) {
      try (InputStream text = DemoFolder.class.getResourceAsStream(name)) {
        Files.copy(Objects.requireNonNull(text), root().resolve(name));
      }
    }
  }

  private void requireNoOtherCommand(Path locks) throws IOException {
    try (Stream<Path> files = Files.list(locks)) {
      for (Path file : files.toList()) {
        String name =
            URLDecoder.decode(locks.relativize(file).toString(), UTF_8)
                .replaceFirst("\\.lock$", "");
        if (!name.equals(LOCK)) {
          home.tryLock(name, HeldLock.Mode.EXCLUSIVE)
              .orElseThrow(() -> inUse(home, "command"))
              .close();
        }
      }
    }
  }

  private static CommandException inUse(Home home, String user) {
    return CommandException.failed(
        "Another %s is running in %s. Let it end, or choose another --home."
            .formatted(user, home.root()));
  }
}
