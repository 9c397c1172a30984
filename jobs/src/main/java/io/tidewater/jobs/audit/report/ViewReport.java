package io.tidewater.jobs.audit.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of a view's audit.
 *
 * @param inputs the snapshot that the query has read of each table; null for an empty one
 * @param fileDiffers whether the pipeline file has another query than the one that was run
 */
public record ViewReport(
    TableFindings findings, Map<String, @Nullable Long> inputs, boolean fileDiffers) {
  /** Whether no row is missing, extra or different. */
  public boolean isClean() {
    return findings.faults() == 0;
  }

  /** For people. The verdict comes last. */
  public String toText() {
    List<String> lines = new ArrayList<>();
    ReportText.describe(findings, lines);
    inputs.forEach(
        (input, snapshot) ->
            lines.add(
                "Read "
                    + input
                    + (snapshot == null ? ", which was empty" : " at snapshot " + snapshot)));
    if (fileDiffers) {
      lines.add(
          "The pipeline file has another query. The audit ran the one that the view was computed with.");
    }
    lines.add(isClean() ? "The view agrees with its query." : "The view differs from its query.");
    return String.join("\n", lines);
  }

  /** One object on one line, with all the fields of any other audit's. */
  public String toJson() {
    ObjectNode json =
        ReportJson.treeOf(
            new AuditReport(
                List.of(findings),
                List.of(),
                true,
                new AuditReport.Records(0, 0, 0, 0, 0),
                0,
                List.of()));
    ArrayNode read = json.putArray("inputs");
    inputs.forEach(
        (input, snapshot) -> read.addObject().put("table", input).put("snapshot_id", snapshot));
    return json.put("file_has_another_query", fileDiffers).toString();
  }
}
