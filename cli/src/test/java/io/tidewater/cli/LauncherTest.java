package io.tidewater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real launcher in a checkout whose Maven and Java are small scripts. */
class LauncherTest {
  @TempDir Path directory;
  private Path checkout;

  @BeforeEach
  void layOut() throws IOException {
    checkout = directory.resolve("check out");
    Files.createDirectories(checkout.resolve("cli/src/main"));
    Files.createFile(checkout.resolve("pom.xml"));
    Files.createFile(checkout.resolve("cli/pom.xml"));
    Files.copy(
        Path.of("../tidewater"), checkout.resolve("tidewater"), StandardCopyOption.COPY_ATTRIBUTES);
    Files.copy(
        Path.of("src/package/launch.sh"),
        Files.createDirectories(checkout.resolve("cli/src/package")).resolve("launch.sh"));
    Files.createSymbolicLink(directory.resolve("link"), Path.of("check out/tidewater"));
    script(
        checkout.resolve("mvnw"),
        """
        case " $* " in *" -Dlauncher "*) ;; *) exit 1 ;; esac
        echo built | tee -a builds
        mkdir -p jobs/target
        touch jobs/target/jobs.jar cli/target/tidewater-cli.jar
        printf %s "$PWD/jobs/target/jobs.jar" > cli/target/classpath.txt
        """);
    installJava("17.0.15");
  }

  @Test
  void buildsOnceAndAgainWhenSourcesAreNewer() throws Exception {
    try (CliProcess first = start("scan");
        CliProcess second = start("scan")) {
      assertThat(first.outcome().exits(0).lines()).doesNotContain("built");
      second.outcome().exits(0);
    }
    assertThat(launch("scan").exits(0).err()).isEmpty();
    assertThat(checkout.resolve("builds")).hasContent("built");

    Files.setLastModifiedTime(checkout.resolve("cli/target/classpath.txt"), FileTime.fromMillis(0));
    launch("scan").exits(0);
    assertThat(checkout.resolve("builds")).hasContent("built\nbuilt");
  }

  @Test
  void passesArgumentsAndOptionsFromTheCallersDirectory() throws Exception {
    assertThat(launch("--home", "check", "run", "a b*", "").exits(0).lines())
        .startsWith(directory.toRealPath().toString())
        .containsSequence("-Xmx1g", "-Da=*")
        .doesNotContain("-XX:TieredStopAtLevel=1")
        .endsWith("io.tidewater.cli.Main", "--home", "check", "run", "a b*", "");
    assertThat(launch("--home", "run", "check").lines()).contains("-XX:TieredStopAtLevel=1");
  }

  @Test
  void saysWhatIsWrongWithTheBuildOrWithJava() throws Exception {
    script(checkout.resolve("mvnw"), "echo no network; exit 3");
    assertThat(launch("scan").exits(1).err()).contains("no network", "The build failed");

    installJava("1.8.0_402");
    assertThat(launch("scan").exits(1).err()).contains("is Java 8", "JDK 17");

    Files.delete(directory.resolve("jdk/bin/java"));
    assertThat(launch("scan").exits(1).err()).contains("Cannot find", "JDK 17");
  }

  private void installJava(String version) throws IOException {
    script(
        Files.createDirectories(directory.resolve("jdk/bin")).resolve("java"),
        """
        case $1 in
          -version) echo 'openjdk version "VERSION"' >&2 ;;
          --list-modules) echo jdk.compiler ;;
          *) pwd -P; printf '%s\\n' "$@" ;;
        esac
        """
            .replace("VERSION", version));
  }

  private static void script(Path file, String body) throws IOException {
    Files.writeString(file, "#!/bin/sh\n" + body);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  private Outcome launch(String... args) throws Exception {
    try (CliProcess process = start(args)) {
      return process.outcome();
    }
  }

  private CliProcess start(String... args) throws IOException {
    var builder = new ProcessBuilder(directory.resolve("link").toString());
    builder.command().addAll(List.of(args));
    builder.environment().put("JAVA_HOME", directory.resolve("jdk").toString());
    builder.environment().put("TIDEWATER_JAVA_OPTS", "-Xmx1g -Da=*");
    return new CliProcess(builder.directory(directory.toFile()));
  }
}
