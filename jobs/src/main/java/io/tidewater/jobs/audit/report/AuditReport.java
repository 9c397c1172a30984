package io.tidewater.jobs.audit.report;

import java.util.List;
import java.util.stream.Stream;

/**
 * The result of an audit.
 *
 * @param isComplete whether every record that the table has taken could be reread
 * @param olderRows the rows that passed only because they predate a change of columns
 * @param notCompared the table's columns that the pipeline does not fill
 */
public record AuditReport(
    List<TableFindings> tables,
    List<CoveredRange> ranges,
    boolean isComplete,
    Records records,
    long olderRows,
    List<String> notCompared) {
  /**
   * Counts of the records that were reread.
   *
   * @param undecodable neither decoded by today's pipeline file, nor in the dead-letter topic
   */
  public record Records(long read, long awaitingRepair, long dead, long erased, long undecodable) {}

  /** Whether no row is missing, extra or different. */
  public boolean isClean() {
    return tables.stream().allMatch(table -> table.faults() == 0);
  }

  /** The same, with another table's findings first. */
  public AuditReport after(TableFindings first) {
    return new AuditReport(
        Stream.concat(Stream.of(first), tables.stream()).toList(),
        ranges,
        isComplete,
        records,
        olderRows,
        notCompared);
  }
}
