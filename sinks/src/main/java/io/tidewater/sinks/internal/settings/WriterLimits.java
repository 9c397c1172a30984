package io.tidewater.sinks.internal.settings;

import java.io.Serializable;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What one writer may use.
 *
 * @param indexDirectory null for the temporary directory of the machine that runs the task
 * @param bufferBytes for rows that wait to be written; open files may hold three times as much
 * @param coldAfterParts a partition leaves the index after this many checkpoints without a row
 * @param defersFiles whether appended rows wait too, so that a table with few has no open file
 */
public record WriterLimits(
    @Nullable String indexDirectory,
    long bufferBytes,
    int openFiles,
    int coldAfterParts,
    boolean defersFiles)
    implements Serializable {
  /** For a writer that has its task to itself. */
  public WriterLimits(
      @Nullable String indexDirectory, long bufferBytes, int openFiles, int coldAfterParts) {
    this(indexDirectory, bufferBytes, openFiles, coldAfterParts, false);
  }

  public static final WriterLimits DEFAULT = new WriterLimits(null, 64 << 20, 32, 30);

  private static final int OPEN_FILE_FACTOR = 3;
  private static final int MIN_OPEN_FILES = 16;
  public static final long BYTES_OF_EMPTY_FILE = 2 << 20;
  private static final long MIN_BUFFER_BYTES = 4 << 20;

  /**
   * An estimate: a task cannot see its neighbours, and a machine seldom runs more than a few to a
   * core.
   */
  public static int writersInProcess(int parallelism) {
    return Math.min(parallelism, 4 * Runtime.getRuntime().availableProcessors());
  }

  public Path indexPath() {
    return Path.of(indexDirectory == null ? System.getProperty("java.io.tmpdir") : indexDirectory);
  }

  /**
   * Settles the open files, and a buffer size of 0, so that this many writers fill at most half of
   * this JVM's heap.
   */
  public WriterLimits sharedBy(int writers) {
    long share = Runtime.getRuntime().maxMemory() / 2 / writers / (1 + OPEN_FILE_FACTOR);
    long chosen = Math.max(MIN_BUFFER_BYTES, Math.min(share, DEFAULT.bufferBytes));
    long buffer = bufferBytes > 0 ? bufferBytes : chosen;
    int files = (int) Math.min(openFiles, Math.max(MIN_OPEN_FILES, buffer / BYTES_OF_EMPTY_FILE));
    return new WriterLimits(indexDirectory, buffer, files, coldAfterParts, defersFiles);
  }

  /** The same, for a writer that shares its task with those of many other tables. */
  public WriterLimits amongMany() {
    return new WriterLimits(indexDirectory, bufferBytes, openFiles, coldAfterParts, true);
  }

  public long openFileBytes() {
    return OPEN_FILE_FACTOR * bufferBytes;
  }
}
