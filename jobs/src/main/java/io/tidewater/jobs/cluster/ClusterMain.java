package io.tidewater.jobs.cluster;

import io.tidewater.jobs.erase.EraseOptions;
import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.launch.UserErrors;
import io.tidewater.jobs.pipeline.RefusedException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The main class of {@code tidewater-jobs.jar}. */
@Command(
    name = "tidewater-jobs.jar",
    description = "Submits one of a pipeline's jobs to a Flink cluster.",
    synopsisSubcommandLabel = "JOB",
    subcommands = {
      ClusterRunCommand.class,
      ClusterRepairCommand.class,
      ClusterReplayCommand.class,
      ClusterMaintainCommand.class,
      ClusterEraseCommand.class,
      ClusterBackfillCommand.class,
      ClusterRestateCommand.class,
      ClusterAuditCommand.class
    })
public final class ClusterMain {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = "--home",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "Has no effect: a cluster keeps nothing there.")
  @Nullable String home;

  private ClusterMain() {}

  /** Throws where a command would exit with a fault, since this may be running in a JobManager. */
  public static void main(String[] args) throws Exception {
    CommandLine root =
        new CommandLine(new ClusterMain()).setExpandAtFiles(false).setInterpolateVariables(false);
    ParseResult parsed;
    try {
      parsed = root.parseArgs(args);
    } catch (ParameterException e) {
      throw new RefusedException(
          EraseOptions.mayHoldValue(List.of(args))
              ? EraseOptions.USAGE
              : e.getMessage() + "\n" + e.getCommandLine().getUsageMessage(Ansi.OFF));
    }
    if (CommandLine.executeHelpRequest(parsed) != null) {
      return;
    }
    if (!parsed.hasSubcommand()) {
      throw new RefusedException("Name a job.\n" + root.getUsageMessage(Ansi.OFF));
    }
    try {
      parsed
          .subcommand()
          .commandSpec()
          .commandLine()
          .<ClusterCommand>getCommand()
          .submitTo(new ClusterEnvironment());
    } catch (RuntimeException e) {
      throw UserErrors.needsTheUser(e)
          ? new RefusedException(UrlSecrets.hide(String.valueOf(e.getMessage())))
          : e;
    }
  }
}
