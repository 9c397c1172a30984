package io.tidewater.jobs.pipeline;

/** What a table of a {@link Target} holds. */
public enum TableRole {
  /** The rows of an ingest or an upsert. */
  ROWS("rows", "table.name"),

  /** Every event of a rollup, from which its windows can be recomputed. */
  EVENTS("events", "rollup.events-table"),

  /** A rollup's aggregates, by window and group. */
  WINDOWS("windows", "table.name"),

  /** Every change of a history, from which its intervals are derived. */
  CHANGES("changes", "history.changes-table"),

  /** The interval in which each version of a key was valid. */
  INTERVALS("intervals", "table.name");

  private final String word;
  private final String option;

  TableRole(String word, String option) {
    this.word = word;
    this.option = option;
  }

  /** What messages and {@code status --json} call the table's rows. */
  public String word() {
    return word;
  }

  /** The option that names the table. */
  public String option() {
    return option;
  }

  /** Whether its rows are computed from another table's, and not decoded from records. */
  public boolean isDerived() {
    return switch (this) {
      case ROWS, EVENTS, CHANGES -> false;
      case WINDOWS, INTERVALS -> true;
    };
  }

  /** Whether a row combines many records, so that one of them cannot be taken out or put in. */
  public boolean isAggregated() {
    return switch (this) {
      case ROWS, EVENTS, CHANGES, INTERVALS -> false;
      case WINDOWS -> true;
    };
  }
}
