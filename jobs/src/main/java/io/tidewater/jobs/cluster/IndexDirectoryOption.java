package io.tidewater.jobs.cluster;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that chooses the local disk of a job's tasks. */
final class IndexDirectoryOption {
  @Option(
      names = "--index-directory",
      paramLabel = "DIR",
      description =
          "Local disk on each TaskManager, for the key index and for sorting. Default: the temporary directory.")
  private @Nullable Path directory;

  @Nullable Path directory() {
    return directory;
  }
}
