package io.tidewater.jobs.audit.many;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.audit.report.AuditReport;
import io.tidewater.jobs.audit.report.ReportJson;
import io.tidewater.jobs.audit.report.ReportText;
import org.jspecify.annotations.Nullable;

/**
 * The audit of one table of many.
 *
 * @param report null if the table could not be audited
 * @param problem why the table cannot be called right, whatever its rows are
 */
record AuditedTable(String name, @Nullable AuditReport report, @Nullable String problem) {
  boolean isClean() {
    return problem == null && report != null && report.isClean();
  }

  boolean isComplete() {
    return problem == null && report != null && report.isComplete();
  }

  String text() {
    if (report == null) {
      return name + " was not audited. " + problem;
    }
    return problem == null
        ? ReportText.of(report)
        : ReportText.findingsOf(report)
            + (report.isClean() ? "\n" : "\nThe table differs from Kafka.\n")
            + problem;
  }

  ObjectNode json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("table", name);
    if (report != null) {
      json.setAll(ReportJson.treeOf(report));
    }
    json.put("clean", isClean()).put("complete", isComplete());
    return problem == null ? json : json.put("problem", problem);
  }
}
