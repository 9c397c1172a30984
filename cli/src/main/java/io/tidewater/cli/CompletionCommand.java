package io.tidewater.cli;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import java.util.Iterator;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "completion", description = "Print a script that completes commands in a shell.")
final class CompletionCommand implements Subcommand {
  private static final List<String> SHELLS = List.of("bash", "zsh");

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "bash|zsh",
      completionCandidates = Shells.class,
      description = "The shell. Load the script with: source <(tidewater completion bash)")
  private String shell;

  @Override
  public ExitCode run(Invocation invocation) {
    if (!SHELLS.contains(shell)) {
      throw CommandException.badUsage("Expected bash or zsh, not '" + shell + "'.");
    }
    // The script finds out for itself which of the two runs it.
    invocation.terminal().result(AutoComplete.bash(spec.root().name(), spec.root().commandLine()));
    return ExitCode.DONE;
  }

  static final class Shells implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return SHELLS.iterator();
    }
  }
}
