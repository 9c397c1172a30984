package io.tidewater.testing.deployment.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What the build made. Each has a system property that names another copy. */
public final class Artifacts {
  private static @Nullable Path unpacked;

  private Artifacts() {}

  /** The root of the project. */
  public static Path checkout() {
    return module().getParent().getParent();
  }

  /** The jar for Flink clusters, or {@code -Dtidewater.jar}. */
  public static Path jar() {
    return built("tidewater.jar", "jobs/target/tidewater-jobs.jar");
  }

  /** The package, or {@code -Dtidewater.tarball}. */
  public static Path tarball() {
    return built("tidewater.tarball", "cli/target/tidewater.tar.gz");
  }

  /** The unpacked package's {@code bin/tidewater}, or {@code -Dtidewater.command}. */
  public static synchronized Path command() {
    String named = System.getProperty("tidewater.command");
    if (named != null) {
      return Path.of(named).toAbsolutePath();
    }
    if (unpacked == null) {
      unpacked = unpack();
    }
    return unpacked;
  }

  /** Each JVM has a copy of its own, since others run from theirs meanwhile. */
  private static Path unpack() {
    Shell shell = new Shell(module());
    Path folder =
        Path.of(shell.check("mktemp", "-d", module().resolve("target/package-XXXXXX")).strip());
    Runtime.getRuntime().addShutdownHook(new Thread(() -> shell.check("rm", "-rf", folder)));
    shell.check("tar", "-xzf", tarball(), "-C", folder);
    try (var found = Files.find(folder, 3, (file, attributes) -> file.endsWith("bin/tidewater"))) {
      return found.findAny().orElseThrow(() -> new AssertionError("No command in " + folder));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path built(String property, String path) {
    Path file = checkout().resolve(System.getProperty(property, path));
    assertThat(file).as("Run ./mvnw package first, or give -D%s", property).exists();
    return file;
  }

  private static Path module() {
    return Path.of(System.getProperty("basedir", "")).toAbsolutePath();
  }
}
