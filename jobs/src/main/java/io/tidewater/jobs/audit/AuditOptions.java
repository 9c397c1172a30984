package io.tidewater.jobs.audit;

import io.tidewater.jobs.audit.report.AuditReport;
import io.tidewater.jobs.audit.report.ReportJson;
import io.tidewater.jobs.audit.report.ReportText;
import io.tidewater.jobs.audit.report.ViewReport;
import io.tidewater.jobs.pipeline.InputException;
import java.nio.file.Path;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What an {@code audit} command line says. */
public final class AuditOptions {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "List at most N rows of each table. All are counted. Default: 20")
  private int limit = 20;

  public Path file() {
    return file;
  }

  /** Throws an {@link InputException} if it is negative. */
  public int limit() {
    if (limit < 0) {
      throw new InputException("--limit must be 0 or more, not " + limit + ".");
    }
    return limit;
  }

  public boolean isJson() {
    return json;
  }

  /** The report as text or as JSON. */
  public String format(AuditReport report) {
    return json ? ReportJson.of(report) : ReportText.of(report);
  }

  /** The same for a view. */
  public String format(ViewReport report) {
    return json ? report.toJson() : report.toText();
  }
}
