package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.retry.Retry;
import java.io.FileNotFoundException;
import java.nio.file.NoSuchFileException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.slf4j.LoggerFactory;

/** A writer's base can expire while it is read. The cure is a newer base, not a restart. */
final class ExpiredFiles {
  private static final int MAX_TRIES = 5;

  private ExpiredFiles() {}

  /** Retries an action that failed because a file is missing. */
  static Retry retry() {
    return Retry.on(failure -> Retry.causes(failure).anyMatch(ExpiredFiles::isMissingFile))
        .atMost(MAX_TRIES)
        .logging(
            failure ->
                LoggerFactory.getLogger(ExpiredFiles.class)
                    .info(
                        "A file has expired; looking at the table again: {}",
                        failure.getMessage()));
  }

  private static boolean isMissingFile(Throwable cause) {
    return cause instanceof NotFoundException
        || cause instanceof FileNotFoundException
        || cause instanceof NoSuchFileException
        // S3FileIO passes this on when it is asked for a file's length.
        || cause.getClass().getSimpleName().equals("NoSuchKeyException");
  }
}
