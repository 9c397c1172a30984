package io.tidewater.sinks.internal.write;

import java.io.FileNotFoundException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NotFoundException;
import org.slf4j.LoggerFactory;

/** A writer's base can expire while it is read. The cure is a newer base, not a restart. */
final class ExpiredFiles {
  private static final int MAX_TRIES = 5;
  private static final int MAX_CAUSES = 10;

  private ExpiredFiles() {}

  /** Returns only if the failure is a missing file, and another try is worth it. */
  static void rethrowUnlessSo(RuntimeException failure, int tries) {
    boolean isMissing =
        Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .limit(MAX_CAUSES)
            .anyMatch(
                cause ->
                    cause instanceof NotFoundException
                        || cause instanceof FileNotFoundException
                        || cause instanceof NoSuchFileException
                        // S3FileIO passes this on when it is asked for a file's length.
                        || cause.getClass().getSimpleName().equals("NoSuchKeyException"));
    if (!isMissing || tries >= MAX_TRIES) {
      throw failure;
    }
    LoggerFactory.getLogger(ExpiredFiles.class)
        .info("A file has expired; looking at the table again: {}", failure.getMessage());
  }
}
