package io.tidewater.jobs.audit.report;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Formats a report for people. */
public final class ReportText {
  private ReportText() {}

  /** The verdict comes last. */
  public static String of(AuditReport report) {
    return findingsOf(report) + "\n" + verdictOf(report);
  }

  /** All but the verdict. */
  public static String findingsOf(AuditReport report) {
    List<String> lines = new ArrayList<>();
    report.tables().forEach(table -> describe(table, lines));
    report.ranges().forEach(range -> lines.add(describe(range)));
    AuditReport.Records records = report.records();
    lines.add("Records read: " + records.read());
    addCount(lines, "Awaiting repair", records.awaitingRepair());
    addCount(lines, "Dead letters", records.dead());
    addCount(lines, "Records of erased subjects", records.erased());
    addCount(
        lines,
        "Records that no longer decode, and are not in the dead-letter topic",
        records.undecodable());
    addCount(lines, "Rows from before a change of columns", report.olderRows());
    if (!report.notCompared().isEmpty()) {
      lines.add(
          "Not compared, since the pipeline does not fill them: "
              + String.join(", ", report.notCompared()));
    }
    return String.join("\n", lines);
  }

  private static String verdictOf(AuditReport report) {
    if (!report.isClean()) {
      return "The table differs from Kafka.";
    }
    return report.isComplete()
        ? "The table agrees with Kafka."
        : "The table agrees with Kafka, as far as the audit could cover it.";
  }

  static void describe(TableFindings table, List<String> lines) {
    String counts =
        table.counts.entrySet().stream()
            .filter(
                count -> count.getValue() > 0 || count.getKey() == TableFindings.Verdict.CORRECT)
            .map(count -> count.getValue() + " " + count.getKey().label().replace('_', ' '))
            .collect(joining(", "));
    lines.add(
        table.table
            + (table.snapshot == null ? "" : " at snapshot " + table.snapshot)
            + ": "
            + counts);
    for (TableFindings.Fault fault : table.listed) {
      StringBuilder line = new StringBuilder("  ").append(fault.verdict().label());
      fault
          .key()
          .forEach(
              (column, value) -> line.append(' ').append(column).append('=').append(shown(value)));
      lines.add(line.toString());
      for (TableFindings.Difference each : fault.differences()) {
        lines.add(
            "    %s: expected %s, found %s"
                .formatted(each.column(), shown(each.expected()), shown(each.found())));
      }
    }
    if (table.refusal != null) {
      lines.add("  " + table.refusal);
    }
    if (table.faults() > table.listed.size()) {
      lines.add("  and " + (table.faults() - table.listed.size()) + " more; see --limit");
    }
  }

  private static String describe(CoveredRange range) {
    return "Covered %s-%s: %s%s%s%s"
        .formatted(
            range.log().topic(),
            range.log().partition(),
            range.from() == range.to()
                ? "nothing"
                : "offsets " + range.from() + " to " + (range.to() - 1),
            range.to() - range.from() == range.tableAt()
                ? ""
                : ", of 0 to " + (range.tableAt() - 1),
            range.log().epoch() == 0 ? "" : ", in epoch " + range.log().epoch() + " only",
            range.isCompacted() ? ", less what compaction has removed" : "");
  }

  private static void addCount(List<String> lines, String what, long count) {
    if (count > 0) {
      lines.add(what + ": " + count);
    }
  }

  private static String shown(@Nullable String text) {
    return text == null ? "null" : new TextNode(text).toString();
  }
}
