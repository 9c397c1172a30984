package io.tidewater.jobs.restate;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.pipeline.yaml.values.Instants;
import java.nio.file.Path;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What a {@code restate} command line says. */
public final class RestateOptions {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(
      names = "--from",
      required = true,
      paramLabel = "INSTANT",
      description = "The start of the range, such as 2026-03-02T00:00:00Z.")
  private String from;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "INSTANT",
      description =
          "The end of the range, exclusive. Windows that overlap the range are recomputed.")
  private String to;

  @Option(
      names = "--force",
      description = "Recompute windows even if the events table has lost some of their events.")
  private boolean force;

  public OnHarm onHarm() {
    return OnHarm.of(force);
  }

  public Path file() {
    return file;
  }

  /** Throws an {@link InputException} if it is no range. */
  public Restate.Range range() {
    var range = new Restate.Range(Instants.of("--from", from), Instants.of("--to", to));
    if (!range.from().isBefore(range.to())) {
      throw new InputException("--from must be before --to.");
    }
    return range;
  }
}
