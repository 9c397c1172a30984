package io.tidewater.sinks.progress;

import org.apache.iceberg.Table;

/**
 * The service behind {@link TableProgress}. It is not public API. The code that stores progress
 * uses this package's records, so this package cannot call that code directly.
 */
public interface ProgressStore {
  /** See {@link TableProgress#of}. */
  Progress read(Table table, String job);

  /** See {@link TableProgress#fence}. */
  void fence(Table table);
}
