package io.tidewater.testing.deployment.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked far from the checkout, on a Java runtime that has no compiler. */
class PackageTest {
  // What a JRE has, of the modules outside Java SE.
  private static final Set<String> RUNTIME_MODULES =
      Set.of(
          "java.se",
          "jdk.charsets",
          "jdk.crypto.ec",
          "jdk.jfr",
          "jdk.management",
          "jdk.net",
          "jdk.security.auth",
          "jdk.unsupported");

  @TempDir static Path directory;
  private static Path unpacked;
  private static Path work;
  private static Shell shell;

  @BeforeAll
  static void install() throws IOException {
    Path place = Files.createDirectory(directory.resolve("my programs"));
    Path runtime = directory.resolve("java runtime");
    work = Files.createDirectory(directory.resolve("my work"));
    Shell plain = new Shell(work);
    plain.check("tar", "-xzf", Artifacts.tarball(), "-C", place);
    assertThat(place.toFile().list()).containsExactly("tidewater");
    unpacked = place.resolve("tidewater");

    List<String> modules =
        RUNTIME_MODULES.stream().filter(m -> ModuleFinder.ofSystem().find(m).isPresent()).toList();
    Path jlink = Path.of(System.getProperty("java.home"), "bin", "jlink");
    plain.check(jlink, "--add-modules", String.join(",", modules), "--output", runtime);
    assertThat(plain.check(runtime.resolve("bin/java"), "--list-modules"))
        .doesNotContain("jdk.compiler");

    Path bin = Files.createDirectory(directory.resolve("bin"));
    Files.createSymbolicLink(
        bin.resolve("tidewater"), bin.relativize(unpacked.resolve("bin/tidewater")));
    shell =
        plain
            .withPath(bin)
            .with("JAVA_HOME", runtime)
            .with("TIDEWATER_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
  }

  @Test
  void runsTheDemoAndTheCommandThatItSuggests() throws IOException {
    List<Path> before = files();

    String story = shell.check("tidewater", "demo");

    assertThat(story)
        .containsPattern("SIGKILL.* committed [1-9][\\d,]*, so [1-9][\\d,]* were in flight")
        .contains("Rows that differ in any of the order's fields: 0.")
        .containsPattern("last arrival would have [1-9][\\d,]* wrong, [1-9]")
        .containsPattern("Dead letter from .*amount")
        .contains(
            "Equality deletes: 0.",
            "Sent to the repair topic: 1.",
            "The row before repair: 60 sales")
        .containsPattern("after repair: +(61 sales, revenue \\S+)\\s+Summed in plain Java: +\\1");
    String status =
        story
            .lines()
            .filter(line -> line.contains(" status ") && line.contains(" --home "))
            .findFirst()
            .get();
    assertThat(status).contains("my programs/tidewater/bin/tidewater");
    assertThat(shell.script(status + " --json --brief").ok().out()).contains("\"accepted\"");
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void tellsItsVersionAndChecksItsExample() {
    String version =
        shell.check("tidewater", "--version").lines().findFirst().get().split(" ", -1)[1];

    assertThat(unpacked.resolve("lib/tidewater-sinks-" + version + ".jar")).exists();
    assertThat(shell.check("tidewater", "check", unpacked.resolve("examples/orders/orders.yaml")))
        .contains("is valid");
  }

  @Test
  void loadsEveryJarAndNamesEveryLibrary() throws IOException {
    List<String> loaded =
        List.of(Files.readString(unpacked.resolve("lib/classpath.txt")).strip().split(":"));
    String notice = Files.readString(unpacked.resolve("NOTICE")).replace(':', '-');

    assertThat(files().stream().map(Path::toString))
        .filteredOn(name -> name.endsWith(".jar") && !name.endsWith("tidewater-cli.jar"))
        .containsExactlyInAnyOrderElementsOf(loaded);
    assertThat(loaded)
        .filteredOn(name -> !name.startsWith("lib/tidewater-"))
        .allSatisfy(name -> assertThat(notice).contains(name.replaceAll("^lib/|\\.jar$", "")))
        .noneMatch(name -> name.contains("junit"));
    assertThat(files()).contains(Path.of("LICENSE"), Path.of("docs/commands.md"));
  }

  @Test
  void completesInBash() throws IOException {
    for (String name : List.of("orders.yaml", "it's mine.yaml", "z$(touch ran).yaml")) {
      Files.createFile(work.resolve(name));
    }
    Files.writeString(
        work.resolve("keys"),
        """
        source <(tidewater completion bash)
        tidewater() { printf '[%s]' "$@"; echo; }
        tidewater repa\tord\t--unt\t
        tidewater peek it\tde\t
        tidewater run z\t--input it\t
        """);

    assertThat(shell.script("HISTFILE= INPUTRC=/dev/null bash --norc -i < keys").ok().out().lines())
        .containsExactly(
            "[repair][orders.yaml][--until-caught-up]",
            "[peek][it's mine.yaml][dead]",
            "[run][z$(touch ran).yaml][--input][it's mine.yaml]");
    assertThat(work.resolve("ran")).doesNotExist();
  }

  @Test
  void saysWhatIsMissing() throws IOException {
    Path copy = Files.copy(unpacked.resolve("bin/tidewater"), work.resolve("copy"));

    assertThat(shell.run("bash", copy).err()).contains("link to it");
    assertThat(shell.with("JAVA_HOME", work).run("tidewater").err())
        .contains("Cannot find", "Java 17 or newer");
  }

  private static List<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(unpacked)) {
      return all.map(unpacked::relativize).sorted().toList();
    }
  }
}
