package io.tidewater.cli.topic;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Cuts text into records, without changing a byte of any. */
interface RecordSplitter {
  int MAX_RECORD_BYTES = 16 << 20;

  /** The next record, or null at the end. */
  byte @Nullable [] next() throws IOException, BadLineException;

  /** The line, counted from 1, on which the last record or fault began. */
  long line();

  static BadLineException tooLong() {
    return new BadLineException(
        "it is longer than the limit of " + (MAX_RECORD_BYTES >> 20) + " MiB");
  }
}
