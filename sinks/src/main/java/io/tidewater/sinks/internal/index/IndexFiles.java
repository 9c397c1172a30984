package io.tidewater.sinks.internal.index;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Cleaner;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Whether the index's files keep a name on disk while they are in use. */
enum IndexFiles {
  /** Not even a kill leaves keys behind. */
  UNLINKED,

  /**
   * For a pod, whose kubelet counts disk by walking its folders, and deletes them with the pod. The
   * folder must be this process's alone.
   */
  NAMED;

  private static final String PREFIX = "tidewater-";
  private static final String SUFFIX = ".index";

  static IndexFiles in(Map<String, String> environment) {
    return "named".equals(environment.get("TIDEWATER_INDEX_FILES")) ? NAMED : UNLINKED;
  }

  /** Makes an empty file. Named ones that an earlier process left there are deleted first. */
  Path create(Path directory) throws IOException {
    Files.createDirectories(directory);
    if (this == UNLINKED) {
      return Files.createTempFile(directory, PREFIX, SUFFIX);
    }
    // A container that restarts has the same process id again.
    String own = PREFIX + ManagementFactory.getRuntimeMXBean().getStartTime() + "-";
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, PREFIX + "*" + SUFFIX)) {
      for (Path file : files) {
        if (!String.valueOf(file.getFileName()).startsWith(own)) {
          Files.deleteIfExists(file);
        }
      }
    }
    return Files.createTempFile(directory, own, SUFFIX);
  }

  /**
   * Takes the name of a file that is open: at once, or when the result is run or its user is
   * collected.
   */
  Runnable deleteAfter(Object user, Path file) throws IOException {
    if (this == UNLINKED) {
      Files.delete(file);
      return () -> {};
    }
    return Collected.CLEANER.register(user, () -> delete(file))::clean;
  }

  private static void delete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Its thread starts only where files are named. */
  private static final class Collected {
    static final Cleaner CLEANER = Cleaner.create();
  }
}
