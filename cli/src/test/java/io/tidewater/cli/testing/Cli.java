package io.tidewater.cli.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.Main;
import io.tidewater.cli.terminal.StopSignal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Calls the command on one home. Arguments may be paths or numbers as well as text. */
public record Cli(Path home, Map<String, String> environment) {

  public Cli(Path home) {
    this(home, Map.of());
  }

  /** Runs a command in this JVM. */
  public Outcome run(Object... args) {
    return pipe(new byte[0], args);
  }

  /** The same, with these bytes on its standard input. */
  public Outcome pipe(byte[] input, Object... args) {
    var in = new ByteArrayInputStream(input);
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    int exitCode = Main.execute(arguments(args), environment, in, out, err, new StopSignal());
    return new Outcome(exitCode, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** Starts a command on a thread of this JVM. */
  public BackgroundCommand start(Object... args) {
    return new BackgroundCommand(arguments(args), environment);
  }

  /** Starts a command in a JVM of its own, where it can be signalled and killed. */
  public CliProcess spawn(Object... args) throws IOException {
    return spawnWith(List.of(), List.of(), args);
  }

  /** The same, with options for the JVM, and under a wrapper that ends by executing the JVM. */
  public CliProcess spawnWith(List<String> wrapper, List<String> javaOptions, Object... args)
      throws IOException {
    List<String> command = new ArrayList<>(wrapper);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    // It starts sooner, and the tests that run in this JVM verify the same classes.
    command.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"));
    command.addAll(javaOptions);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    command.addAll(arguments(args));
    var builder = new ProcessBuilder(command);
    builder.environment().putAll(environment);
    return new CliProcess(builder);
  }

  private List<String> arguments(Object... args) {
    return Stream.concat(Stream.of("--home", home), Arrays.stream(args))
        .map(Object::toString)
        .toList();
  }
}
