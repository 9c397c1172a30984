package io.tidewater.jobs.audit.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** Formats a report for programs. */
public final class ReportJson {
  private ReportJson() {}

  /** As one object on one line. */
  public static String of(AuditReport report) {
    return treeOf(report).toString();
  }

  /** The same object, to add to. */
  public static ObjectNode treeOf(AuditReport report) {
    ObjectNode json = new ObjectMapper().createObjectNode();
    json.put("clean", report.isClean()).put("complete", report.isComplete());
    ArrayNode tables = json.putArray("tables");
    report.tables().forEach(table -> describe(table, tables.addObject()));
    ArrayNode covered = json.putArray("covered");
    for (CoveredRange range : report.ranges()) {
      covered
          .addObject()
          .put("topic", range.log().topic())
          .put("partition", range.log().partition())
          .put("epoch", range.log().epoch())
          .put("from", range.from())
          .put("to", range.to())
          .put("table_at", range.tableAt())
          .put("compacted", range.isCompacted());
    }
    json.putObject("records")
        .put("read", report.records().read())
        .put("awaiting_repair", report.records().awaitingRepair())
        .put("dead", report.records().dead())
        .put("erased", report.records().erased())
        .put("undecodable", report.records().undecodable());
    json.put("rows_of_older_columns", report.olderRows());
    report.notCompared().forEach(json.putArray("columns_not_compared")::add);
    return json;
  }

  private static void describe(TableFindings table, ObjectNode json) {
    json.put("table", table.table).put("snapshot_id", table.snapshot);
    ObjectNode counts = json.putObject("counts");
    table.counts.forEach((verdict, count) -> counts.put(verdict.label(), count));
    if (table.refusal != null) {
      json.put("refusal", table.refusal);
    }
    ArrayNode rows = json.putArray("rows");
    for (TableFindings.Fault fault : table.listed) {
      ObjectNode row = rows.addObject().put("fault", fault.verdict().label());
      ObjectNode key = row.putObject("key");
      fault.key().forEach((column, value) -> key.put(column, value));
      ArrayNode columns = row.putArray("columns");
      for (TableFindings.Difference each : fault.differences()) {
        columns
            .addObject()
            .put("column", each.column())
            .put("expected", each.expected())
            .put("found", each.found());
      }
    }
  }
}
