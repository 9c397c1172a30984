package io.tidewater.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.terminal.CommandException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;

/** {@code tidewater run} in a JVM of its own. Closing kills it. */
final class ChildJob implements AutoCloseable {
  private static final Pattern PROGRESS = Pattern.compile("(\\d[\\d,]*) records? read");

  // Others, such as a debugger's port, cannot be shared with a child.
  private static final List<String> INHERITED_OPTIONS =
      List.of("--add-opens", "--enable-native-access", "--sun-misc-unsafe", "-Djava.io.tmpdir");

  private final DemoContext stage;
  private final Path output;
  private final Process process;

  /** What it prints goes to {@code logs/<name>.out}. */
  ChildJob(DemoContext stage, String name, int parallelism, String... options) throws IOException {
    DemoFolder folder = stage.folder();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> INHERITED_OPTIONS.stream().anyMatch(option::startsWith))
        .forEach(command::add);
    // The run is too short to gain from the optimizing compiler.
    command.add("-XX:TieredStopAtLevel=1");
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(stage.childMain().getName(), "run", folder.pipelineFile().toString()));
    command.addAll(List.of("--home", folder.root().toString(), "--parallelism=" + parallelism));
    command.addAll(List.of(options));
    this.stage = stage;
    this.output = folder.root().resolve("logs").resolve(name + ".out");
    this.process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  long pid() {
    return process.pid();
  }

  /** How many records it has read, as of its last progress line. */
  long reportedRead() throws IOException {
    return PROGRESS
        .matcher(printed())
        .results()
        .mapToLong(line -> Long.parseLong(line.group(1).replace(",", "")))
        .max()
        .orElse(0);
  }

  /** Waits for something that the job must live to see. */
  void await(String what, Callable<Boolean> condition) throws Exception {
    stage.await(what, () -> !process.isAlive() || condition.call());
    if (!process.isAlive()) {
      throw failure();
    }
  }

  void awaitSuccess() throws Exception {
    stage.await("the job to end", () -> !process.isAlive());
    if (process.exitValue() != 0) {
      throw failure();
    }
  }

  /** Sends SIGKILL, and waits until the process has gone. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private CommandException failure() throws IOException {
    // Ctrl-C in a terminal reaches the child too.
    stage.failIfStopped();
    return CommandException.failed(
        "The job ended with exit code %s. It said:%n%s"
            .formatted(process.exitValue(), printed().strip()));
  }

  // The file may end in half a character.
  private String printed() throws IOException {
    return new String(Files.readAllBytes(output), UTF_8);
  }
}
