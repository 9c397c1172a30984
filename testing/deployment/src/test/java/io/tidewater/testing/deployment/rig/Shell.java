package io.tidewater.testing.deployment.rig;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs commands in a folder, with variables added to this JVM's. A command's words are strings,
 * paths, numbers or collections of them. A shell never changes: {@code with} returns another.
 */
public final class Shell {
  /** For Java programs that end within seconds, and spend most of those on loading classes. */
  public static final String QUICK_START =
      "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

  /** How long anything in the rig may take. */
  public static final Duration PATIENCE = Duration.ofMinutes(3);

  private final Path folder;
  private final Map<String, String> environment;

  /** How a command ended, and what it printed. */
  public record Result(List<String> command, int exit, String out, String err) {
    /** Fails unless the exit code is 0. */
    public Result ok() {
      if (exit != 0) {
        throw new AssertionError(
            "Exit code %d from %s%n%s%s"
                .formatted(exit, String.join(" ", command), Child.tail(out), Child.tail(err)));
      }
      return this;
    }

    /** Standard output, and then standard error. */
    public String all() {
      return out + err;
    }
  }

  public Shell(Path folder) {
    this(folder, Map.of("AWS_EC2_METADATA_DISABLED", "true"));
  }

  private Shell(Path folder, Map<String, String> environment) {
    this.folder = folder;
    this.environment = environment;
  }

  public Shell with(String variable, Object value) {
    return with(Map.of(variable, value.toString()));
  }

  public Shell with(Map<String, String> variables) {
    Map<String, String> all = new HashMap<>(environment);
    all.putAll(variables);
    return new Shell(folder, all);
  }

  /** Puts a folder at the front of the PATH. */
  public Shell withPath(Path bin) {
    String path = environment.getOrDefault("PATH", System.getenv("PATH"));
    return with("PATH", bin + File.pathSeparator + path);
  }

  /** Runs a command to its end, whatever its exit code. */
  public Result run(Object... command) {
    try {
      Path out = Files.createTempFile("shell", ".out");
      Path err = Files.createTempFile("shell", ".err");
      ProcessBuilder builder = builder(command);
      List<String> words = List.copyOf(builder.command());
      builder.redirectOutput(out.toFile()).redirectError(err.toFile());
      try (Child child = new Child(builder, err)) {
        int exit = child.waitFor(PATIENCE);
        return new Result(words, exit, Child.read(out), Child.read(err));
      } finally {
        Files.delete(out);
        Files.delete(err);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a command that must succeed, and returns its standard output. */
  public String check(Object... command) {
    return run(command).ok().out();
  }

  /** Runs lines of Bash, up to the first that fails. */
  public Result script(String script) {
    return run("bash", "-euo", "pipefail", "-c", script);
  }

  /** Starts a command, and adds all that it prints to a file. */
  public Child start(Path log, Object... command) {
    return new Child(
        builder(command).redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile())),
        log);
  }

  private ProcessBuilder builder(Object... command) {
    List<String> words = new ArrayList<>();
    for (Object word : command) {
      if (word instanceof Collection<?> several) {
        several.forEach(one -> words.add(one.toString()));
      } else {
        words.add(word.toString());
      }
    }
    ProcessBuilder builder = new ProcessBuilder(words).directory(folder.toFile());
    builder.environment().putAll(environment);
    return builder;
  }
}
