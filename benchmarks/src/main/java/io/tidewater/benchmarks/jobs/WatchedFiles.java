package io.tidewater.benchmarks.jobs;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.tidewater.sinks.catalog.LocalFileIO;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * Local files. Each Parquet file and manifest list that is asked for is noted in the working
 * directory.
 */
public final class WatchedFiles implements SupportsPrefixOperations {
  private static final long serialVersionUID = 1L;
  private static final String FILE = "file-reads";
  private static final String SNAPSHOTS = "snapshot-reads";

  private final LocalFileIO files = new LocalFileIO();

  /** Who asked for a file. */
  public enum Asker {
    MAINTENANCE,
    JOB_FOR_ROWS,
    JOB_FOR_KEYS
  }

  /** How many files the processes in this folder asked for. */
  public static long readsIn(Path folder, Asker asker) throws IOException {
    return Files.exists(folder.resolve(FILE))
        ? Collections.frequency(Files.readAllLines(folder.resolve(FILE)), asker.name())
        : 0;
  }

  /** When a process in this folder first asked for the snapshot's files, in epoch milliseconds. */
  public static OptionalLong firstRead(Path folder, Snapshot snapshot) throws IOException {
    return Files.exists(folder.resolve(SNAPSHOTS))
        ? Files.readAllLines(folder.resolve(SNAPSHOTS)).stream()
            .filter(line -> line.endsWith(snapshot.manifestListLocation()))
            .mapToLong(line -> Long.parseLong(line.substring(0, line.indexOf(' '))))
            .findFirst()
        : OptionalLong.empty();
  }

  @Override
  public InputFile newInputFile(String location) {
    if (location.endsWith(".parquet")) {
      note();
    } else if (location.contains("/metadata/snap-")) {
      append(SNAPSHOTS, System.currentTimeMillis() + " " + location);
    }
    return files.newInputFile(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return files.newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    files.deleteFile(location);
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return files.listPrefix(prefix);
  }

  @Override
  public void deletePrefix(String prefix) {
    files.deletePrefix(prefix);
  }

  @Override
  public Map<String, String> properties() {
    return files.properties();
  }

  /** Whatever is not known to read only keys counts as reading rows. */
  private static void note() {
    String callers = Arrays.toString(Thread.currentThread().getStackTrace());
    Asker asker =
        callers.contains(".sinks.upkeep.")
            ? Asker.MAINTENANCE
            : callers.contains(".KeyIndex.") || callers.contains(".ConcurrentMerges.read")
                ? Asker.JOB_FOR_KEYS
                : Asker.JOB_FOR_ROWS;
    append(FILE, asker.name());
  }

  private static synchronized void append(String file, String line) {
    try {
      Files.writeString(Path.of(file), line + "\n", CREATE, APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
