package io.tidewater.cli.audit;

import java.util.List;
import java.util.stream.Stream;

/** The result of an audit. */
public final class Report {
  /**
   * Counts of the records that were read again.
   *
   * @param undecodable neither decoded by today's pipeline file, nor in the dead-letter topic
   */
  record Records(long read, long awaitingRepair, long dead, long erased, long undecodable) {}

  final List<Findings> tables;
  final List<Coverage.Range> ranges;
  final boolean isComplete;
  final Records records;
  final long olderRows;
  final List<String> notCompared;

  Report(
      List<Findings> tables,
      List<Coverage.Range> ranges,
      boolean isComplete,
      Records records,
      long olderRows,
      List<String> notCompared) {
    this.tables = tables;
    this.ranges = ranges;
    this.isComplete = isComplete;
    this.records = records;
    this.olderRows = olderRows;
    this.notCompared = notCompared;
  }

  /** Whether no row is missing, extra or different. */
  public boolean isClean() {
    return tables.stream().allMatch(table -> table.faults() == 0);
  }

  /** The same, with another table's findings first. */
  Report after(Findings first) {
    return new Report(
        Stream.concat(Stream.of(first), tables.stream()).toList(),
        ranges,
        isComplete,
        records,
        olderRows,
        notCompared);
  }
}
