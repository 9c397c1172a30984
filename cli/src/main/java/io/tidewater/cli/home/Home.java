package io.tidewater.cli.home;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.sinks.catalog.LocalFileIO;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.CatalogProperties;

/** The directory given by {@code --home}. Several processes may use it at once. */
public final class Home {
  private static final String BUSY_TIMEOUT_MILLIS = "15000";

  private final Path root;

  private Home(Path root) {
    this.root = root;
  }

  /** Opens a home, and creates it if it is missing. */
  public static Home open(Path directory) {
    try {
      return new Home(Files.createDirectories(directory).toRealPath());
    } catch (IOException e) {
      throw unusable(directory, e);
    }
  }

  /** The absolute path, with links resolved. */
  public Path root() {
    return root;
  }

  /** A directory under the home, which is created if it is missing. */
  public Path directory(String name) {
    try {
      return Files.createDirectories(root.resolve(name));
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  /** The properties of the local catalog. */
  public Map<String, String> catalog() {
    return Map.of(
        "type",
        "jdbc",
        // As a URI, because the driver would take a plain path's "?" for the start of options.
        CatalogProperties.URI,
        "jdbc:sqlite:" + root.resolve("catalog.db").toUri(),
        "jdbc.busy_timeout",
        BUSY_TIMEOUT_MILLIS,
        CatalogProperties.FILE_IO_IMPL,
        LocalFileIO.class.getName(),
        CatalogProperties.WAREHOUSE_LOCATION,
        root.resolve("warehouse").toString());
  }

  /**
   * Takes the lock that lets one command at a time run a pipeline.
   *
   * @throws CommandException if another command has it
   */
  public HeldLock lockPipeline(String name) {
    return tryLockPipeline(name)
        .orElseThrow(
            () ->
                CommandException.failed(
                    "Pipeline %s is already running on %s. Stop that command first. If this file is another pipeline, give it a name of its own."
                        .formatted(name, root)));
  }

  /** Takes that lock, unless another command has it. */
  public Optional<HeldLock> tryLockPipeline(String name) {
    return tryLock("pipeline-" + name, HeldLock.Mode.EXCLUSIVE);
  }

  /** Takes the lock of this name, unless another holder is in the way. */
  public Optional<HeldLock> tryLock(String name, HeldLock.Mode mode) {
    return HeldLock.tryTake(
        directory("locks").resolve(URLEncoder.encode(name, UTF_8) + ".lock"), mode);
  }

  private static CommandException unusable(Path directory, IOException cause) {
    return CommandException.failed(
        "Cannot use %s as the home directory: %s. Choose another with --home."
            .formatted(directory, CommandException.reason(cause)),
        cause);
  }
}
