package io.tidewater.jobs.table;

import java.util.List;

/** A table exists and does not fit the pipeline. The message lists why, ready to print. */
public final class TableMismatchException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient List<String> differences;

  TableMismatchException(String table, List<String> differences) {
    super("Table " + table + " does not fit the pipeline:\n  " + String.join("\n  ", differences));
    this.differences = List.copyOf(differences);
  }

  /** Why the table does not fit. */
  public List<String> differences() {
    return differences;
  }
}
