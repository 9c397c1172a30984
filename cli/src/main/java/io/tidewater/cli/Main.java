package io.tidewater.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidewater.cli.commands.AuditCommand;
import io.tidewater.cli.commands.BackfillCommand;
import io.tidewater.cli.commands.BrokerCommand;
import io.tidewater.cli.commands.ChangesCommand;
import io.tidewater.cli.commands.CheckCommand;
import io.tidewater.cli.commands.CompletionCommand;
import io.tidewater.cli.commands.DemoCommand;
import io.tidewater.cli.commands.EraseCommand;
import io.tidewater.cli.commands.InitCommand;
import io.tidewater.cli.commands.MaintainCommand;
import io.tidewater.cli.commands.OffsetsCommand;
import io.tidewater.cli.commands.PeekCommand;
import io.tidewater.cli.commands.ProduceCommand;
import io.tidewater.cli.commands.PublishCommand;
import io.tidewater.cli.commands.RepairCommand;
import io.tidewater.cli.commands.ReplayCommand;
import io.tidewater.cli.commands.RestateCommand;
import io.tidewater.cli.commands.RollbackCommand;
import io.tidewater.cli.commands.RootCommand;
import io.tidewater.cli.commands.RunCommand;
import io.tidewater.cli.commands.RunsCommand;
import io.tidewater.cli.commands.ScanCommand;
import io.tidewater.cli.commands.StatusCommand;
import io.tidewater.cli.commands.WaitCommand;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.StopSignal;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.erase.EraseOptions;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;
import org.apache.kafka.common.utils.Exit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code tidewater} command. */
@Command(
    name = "tidewater",
    description = "Streams Kafka topics into Apache Iceberg tables.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      DemoCommand.class,
      InitCommand.class,
      CheckCommand.class,
      BrokerCommand.class,
      ProduceCommand.class,
      RunCommand.class,
      RepairCommand.class,
      ReplayCommand.class,
      BackfillCommand.class,
      RestateCommand.class,
      PublishCommand.class,
      MaintainCommand.class,
      RunsCommand.class,
      RollbackCommand.class,
      EraseCommand.class,
      StatusCommand.class,
      WaitCommand.class,
      AuditCommand.class,
      ScanCommand.class,
      ChangesCommand.class,
      PeekCommand.class,
      OffsetsCommand.class,
      CompletionCommand.class
    })
public final class Main implements RootCommand {
  private static final Path DEFAULT_HOME = Path.of(".tidewater");

  @Option(
      names = "--home",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "Where local data and logs are kept. Default: .tidewater")
  private @Nullable Path home;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Main() {}

  /** Runs a command and exits. */
  public static void main(String[] args) {
    // Both of these would otherwise write to the terminal.
    LogManager.getLogManager().reset();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) ->
            LoggerFactory.getLogger(Main.class).error("{} died", thread.getName(), failure));
    Exit.setHaltProcedure(Main::brokerHalted);
    System.exit(
        execute(
            List.of(args),
            System.getenv(),
            System.in,
            new FileOutputStream(FileDescriptor.out),
            new FileOutputStream(FileDescriptor.err),
            StopSignal.ofProcess()));
  }

  /**
   * Runs a command in this JVM, with nothing on its standard input, and returns its exit code.
   *
   * @param environment the variables that pipeline files may use
   * @param stop stands for Ctrl-C
   */
  public static int execute(
      List<String> args,
      Map<String, String> environment,
      OutputStream out,
      OutputStream err,
      StopSignal stop) {
    return execute(args, environment, InputStream.nullInputStream(), out, err, stop);
  }

  /** The same, with a standard input. No stream is closed. */
  public static int execute(
      List<String> args,
      Map<String, String> environment,
      InputStream in,
      OutputStream out,
      OutputStream err,
      StopSignal stop) {
    return new Main().dispatch(args, environment, in, new Terminal(out, err), stop).number();
  }

  @Override
  public int runNested(List<String> args, OutputStream out, OutputStream err, StopSignal stop) {
    return execute(args, Map.of(), out, err, stop);
  }

  @Override
  public Class<?> childMain() {
    return TetheredMain.class;
  }

  // Kafka ends the JVM on a fault such as a full disk, and says why only in the log.
  private static void brokerHalted(int status, @Nullable String message) {
    System.err.println("The embedded broker failed. The details are under logs/ in --home.");
    Runtime.getRuntime().halt(ExitCode.FAILED.number());
  }

  private ExitCode dispatch(
      List<String> args,
      Map<String, String> environment,
      InputStream in,
      Terminal terminal,
      StopSignal stop) {
    CommandLine root = new CommandLine(this).setExpandAtFiles(false).setInterpolateVariables(false);
    ParseResult parsed;
    try {
      parsed = root.parseArgs(args.toArray(String[]::new));
    } catch (ParameterException e) {
      if (EraseOptions.mayHoldValue(args)) {
        terminal.note(EraseOptions.USAGE);
        return ExitCode.BAD_USAGE;
      }
      return badUsage(e, terminal);
    }
    CommandLine chosen =
        parsed.hasSubcommand() ? parsed.subcommand().commandSpec().commandLine() : root;
    Subcommand command;
    if (root.isUsageHelpRequested() || chosen.isUsageHelpRequested()) {
      command = invocation -> showHelp(chosen, terminal);
    } else if (root.isVersionHelpRequested()) {
      command = invocation -> showVersion(terminal);
    } else if (parsed.hasSubcommand()) {
      command = chosen.getCommand();
    } else {
      terminal.note(usage(root));
      return ExitCode.BAD_USAGE;
    }
    return new Invocation(
            chosen.getCommandName(),
            home == null ? DEFAULT_HOME : home,
            environment,
            in,
            terminal,
            stop)
        .run(command);
  }

  private static ExitCode showHelp(CommandLine command, Terminal terminal) {
    terminal.result(usage(command));
    return ExitCode.DONE;
  }

  private static ExitCode showVersion(Terminal terminal) throws IOException {
    try (InputStream text = requireNonNull(Main.class.getResourceAsStream("version.txt"))) {
      terminal.result(new String(text.readAllBytes(), UTF_8).strip());
    }
    return ExitCode.DONE;
  }

  private static String usage(CommandLine command) {
    return command.getUsageMessage(Ansi.OFF).stripTrailing();
  }

  private static ExitCode badUsage(ParameterException mistake, Terminal terminal) {
    terminal.note(String.valueOf(mistake.getMessage()));
    if (mistake instanceof UnmatchedArgumentException unmatched) {
      unmatched.getSuggestions().stream()
          .findFirst()
          .ifPresent(suggestion -> terminal.note("Did you mean " + suggestion + "?"));
    }
    terminal.note(
        "See `" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help`.");
    return ExitCode.BAD_USAGE;
  }
}
