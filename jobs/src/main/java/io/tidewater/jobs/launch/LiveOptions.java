package io.tidewater.jobs.launch;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.RunOptions.OpenWindows;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code run} that the command and the jar share. */
public final class LiveOptions {
  @Mixin private ReadOptions reading;

  @Option(names = "--from-table", description = "Resume from the table, without Flink's state.")
  private boolean fromTable;

  @Option(names = "--from-savepoint", paramLabel = "PATH", description = "Restore this savepoint.")
  private @Nullable String savepoint;

  @Option(
      names = "--drain",
      description = "Run until caught up, and then close a rollup's open windows.")
  private boolean drain;

  @Option(names = "--no-maintain", description = "Leave maintenance to a separate `maintain`.")
  private boolean noMaintain;

  /** With the {@code --until-caught-up} that {@code --drain} implies. */
  public ReadOptions reading() {
    if (drain) {
      reading.stopWhenCaughtUp();
    }
    return reading;
  }

  /** Throws an {@link InputException} if two options contradict each other. */
  public void check() {
    if (fromTable && savepoint != null) {
      throw new InputException("Give --from-savepoint or --from-table, not both.");
    }
  }

  public boolean isFromTable() {
    return fromTable;
  }

  public Optional<String> savepoint() {
    return Optional.ofNullable(savepoint);
  }

  public OpenWindows openWindows() {
    return drain ? OpenWindows.DRAIN : OpenWindows.KEEP;
  }

  public boolean maintains() {
    return !noMaintain;
  }
}
