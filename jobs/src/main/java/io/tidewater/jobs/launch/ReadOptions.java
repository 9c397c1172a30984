package io.tidewater.jobs.launch;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.RunOptions.OnMissing;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that {@code run}, {@code repair} and {@code replay} share. */
public final class ReadOptions {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(names = "--until-caught-up", description = "Stop at the offsets that Kafka has now.")
  private boolean untilCaughtUp;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "Readers and writers. Default: Flink's parallelism.default, or 1.")
  private @Nullable Integer parallelism;

  @Option(
      names = "--skip-missing",
      description = "Continue past offsets that Kafka no longer has, or a recreated topic.")
  private boolean skipMissing;

  public Path file() {
    return file;
  }

  /** Throws an {@link InputException} if the parallelism is out of range. */
  public void check(int maxParallelism) {
    if (parallelism != null && (parallelism < 1 || parallelism > maxParallelism)) {
      throw new InputException(
          "--parallelism must be from 1 to %s, not %s.".formatted(maxParallelism, parallelism));
    }
  }

  /** For an option that implies {@code --until-caught-up}. */
  public void stopWhenCaughtUp() {
    untilCaughtUp = true;
  }

  public boolean stopsWhenCaughtUp() {
    return untilCaughtUp;
  }

  public OnMissing onMissing() {
    return skipMissing ? OnMissing.SKIP : OnMissing.STOP;
  }

  public @Nullable Integer parallelism() {
    return parallelism;
  }
}
