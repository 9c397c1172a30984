package io.tidewater.sinks.internal;

import java.io.Serializable;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What one writer may use.
 *
 * @param indexDirectory null for the temporary directory of the machine that runs the task
 * @param bufferBytes for rows that wait to be written; open files may hold three times as much
 * @param coldAfterParts a partition leaves the index after this many checkpoints without a row
 */
public record Limits(
    @Nullable String indexDirectory, long bufferBytes, int openFiles, int coldAfterParts)
    implements Serializable {

  public static final Limits DEFAULT = new Limits(null, 64 << 20, 16, 30);

  public Path indexPath() {
    return Path.of(indexDirectory == null ? System.getProperty("java.io.tmpdir") : indexDirectory);
  }

  public long openFileBytes() {
    return 3 * bufferBytes;
  }
}
