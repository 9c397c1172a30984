package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "completion", description = "Print a script that completes commands in a shell.")
public final class CompletionCommand implements Subcommand {
  private static final Pattern FILES = Pattern.compile("\\w+=.* compgen -f .*");

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "bash|zsh",
      completionCandidates = Shells.class,
      description = "The shell. Load the script with: source <(tidewater completion bash)")
  private String shell;

  @Override
  public ExitCode run(Invocation invocation) {
    // Left as it is, the script would expand each file's name, and run any $(command) in it.
    String files =
        switch (shell) {
          case "bash" -> "COMPREPLY=( \\$( compgen -f -- \"\\${curr_word}\" ) ); return";
          // With nothing to offer, zsh completes files by itself, and knows folders from files.
          case "zsh" -> "return";
          default -> throw CommandException.badUsage("Expected bash or zsh, not '" + shell + "'.");
        };
    String script = AutoComplete.bash(spec.root().name(), spec.root().commandLine());
    invocation.terminal().result(FILES.matcher(script).replaceAll(files));
    return ExitCode.DONE;
  }

  static final class Shells implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return List.of("bash", "zsh").iterator();
    }
  }
}
