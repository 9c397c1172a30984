package io.tidewater.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.demo.DemoCommandRunner;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.StopSignal;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Runs commands in the JVM of another, which saves starting one. Ctrl-C reaches them too. */
record NestedCommands(RootCommand root, Path home, CompletableFuture<Void> stopRequested)
    implements DemoCommandRunner {

  @Override
  public String run(List<String> arguments) {
    List<String> all = new ArrayList<>(arguments);
    all.addAll(List.of("--home", home.toString()));
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    var stop = new StopSignal();
    var unused = stopRequested.thenRun(stop::request);
    int exitCode = root.runNested(all, out, err, stop);
    if (stopRequested.isDone()) {
      throw CommandException.failed("Stopped before the end of the demo.");
    }
    if (exitCode != ExitCode.DONE.number()) {
      throw CommandException.failed(
          "`%s` ended with exit code %s. It said:%n%s"
              .formatted(arguments.get(0), exitCode, err.toString(UTF_8).strip()));
    }
    return out.toString(UTF_8);
  }
}
