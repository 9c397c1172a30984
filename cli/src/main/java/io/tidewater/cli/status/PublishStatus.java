package io.tidewater.cli.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.health.Plurals;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.publish.CheckResult;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.progress.Counts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** What the checks before publishing say, for people and for programs. */
public final class PublishStatus {
  private PublishStatus() {}

  /** A few labelled lines. */
  public static List<String> lines(PipelineProgress progress, Publication publication) {
    return lines(publication, Plurals.count(heldRecords(progress), "record is", "records are"));
  }

  /** The same, with a subject and a verb for what is staged. */
  static List<String> lines(Publication publication, String staged) {
    List<String> lines = new ArrayList<>();
    lines.add(
        StatusText.line(
            "Publish",
            !publication.isHolding()
                ? "main has all that was committed"
                : String.format(
                    Locale.ROOT,
                    "%s staged on branch %s%s",
                    staged,
                    Staging.BRANCH,
                    publication.heldSince() == null ? "" : ", since " + publication.heldSince())));
    if (publication.hasDiverged() || publication.failures().isEmpty()) {
      publication.reason().ifPresent(reason -> lines.add(StatusText.line("Because", reason)));
    }
    for (CheckResult finding : publication.findings()) {
      String verdict =
          finding.passed() ? "passed" : publication.isHolding() ? "FAILED" : "was overridden";
      lines.add(
          StatusText.line(
              "Check", "%s %s: %s".formatted(finding.title(), verdict, finding.text())));
    }
    return lines;
  }

  /** Fields may be added, but never renamed or removed. */
  public static ObjectNode json(PipelineProgress progress, Publication publication) {
    ObjectNode json = json(publication).put("held_records", heldRecords(progress));
    Progress staged = progress.staged().live();
    ObjectNode ahead =
        json.putObject("staged").put("watermark", Objects.toString(staged.watermark(), null));
    StatusJson.putPosition(progress.staged(), ahead);
    StatusJson.putCounts(staged.counts(), ahead.putObject("counts"));
    return json;
  }

  static ObjectNode json(Publication publication) {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("held", publication.isHolding())
            .put("blocked", publication.isBlocked())
            .put("diverged", publication.hasDiverged())
            .put("branch", Staging.BRANCH)
            .put("held_since", Objects.toString(publication.heldSince(), null));
    ArrayNode checks = json.putArray("checks");
    for (CheckResult finding : publication.findings()) {
      checks
          .addObject()
          .put("check", finding.check().word())
          .put("column", finding.column())
          .put("passed", finding.passed())
          .put("text", finding.text());
    }
    return json;
  }

  /** Those of the live job. */
  private static long heldRecords(PipelineProgress progress) {
    return progress.staged().live().counts().getOrDefault(Counts.READ, 0L)
        - progress.live().counts().getOrDefault(Counts.READ, 0L);
  }
}
