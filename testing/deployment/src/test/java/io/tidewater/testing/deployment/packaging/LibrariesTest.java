package io.tidewater.testing.deployment.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Broker;
import io.tidewater.testing.deployment.rig.Child;
import io.tidewater.testing.deployment.rig.Runbook;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows {@code docs/install.md} from a copy of the sources to a running project of one's own. */
class LibrariesTest {
  @TempDir Path directory;

  @Test
  void aSeparateProjectBuildsAndRunsAgainstTheInstalledLibraries() throws Exception {
    List<String> steps =
        new Runbook(Artifacts.checkout().resolve("docs/install.md")).blocks("The libraries");
    Path copy = Files.createDirectory(directory.resolve("checkout"));
    Path project = directory.resolve("thermometers");
    Path repository = directory.resolve("repository");
    new Shell(Artifacts.checkout())
        .with("COPY", copy)
        .script(
            """
            tar -c mvnw .mvn pom.xml */pom.xml {watermarks,operators,sinks,streams}/src/main \
              broker/src/main testing/support/{pom.xml,src/main} \
              examples/java/{*.xml,src} | tar -x -C "$COPY"
            """)
        .ok();
    // Maven installs into the first repository, and only reads the second.
    Shell maven =
        new Shell(copy)
            .with(
                "MAVEN_OPTS",
                "-XX:TieredStopAtLevel=1 -Dmaven.repo.local=%s -Dmaven.repo.local.tail=%s"
                    .formatted(repository, usualRepository()))
            .with("MAVEN_ARGS", "-B -ntp");

    maven.script(steps.get(0)).ok();
    Path installed = repository.resolve("io/tidewater");
    assertDocumented(installed, "watermarks", "Watermarks");
    assertDocumented(installed, "operators", "source/TopicSource");
    assertDocumented(installed, "sinks", "TableSink");
    assertDocumented(installed, "streams", "TableStream");

    maven
        .with("COPY", copy)
        .with("PROJECT", project)
        .script(
            "mvn() { \"$COPY/mvnw\" \"$@\"; }\n"
                + steps.get(1).replace("~/thermometers", "\"$PROJECT\""))
        .ok();
    assertThat(project.resolve("target/classpath.txt"))
        .content()
        .contains(
            installed.resolve("tidewater-sinks").toString(),
            installed.resolve("tidewater-streams").toString());

    try (Broker broker = Broker.start(directory.resolve("broker"))) {
      broker.createTopic("temperatures", 1);
      send(broker, "20", "09:00:10");
      send(broker, "15", "09:00:00");
      try (Child job =
          new Shell(project)
              .with("BROKERS", broker.address())
              .with("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + project)
              .start(directory.resolve("job.log"), "bash", "-c", "exec " + steps.get(2))) {
        job.await("the newer temperature", () -> job.log().contains("{attic=68.0}"));
      }
    }
  }

  private static String usualRepository() {
    // Surefire sets this property.
    return System.getProperty(
        "localRepository", System.getProperty("user.home") + "/.m2/repository");
  }

  private static void assertDocumented(Path installed, String library, String type)
      throws IOException {
    Path artifact = installed.resolve("tidewater-" + library);
    String path = "io/tidewater/" + library + "/" + type;
    assertThat(entries(artifact, "-sources.jar")).contains(path + ".java");
    assertThat(entries(artifact, "-javadoc.jar"))
        .contains(path + ".html")
        .noneMatch(name -> name.contains("/internal/") || name.contains("/types/"));
  }

  private static List<String> entries(Path artifact, String ending) throws IOException {
    try (Stream<Path> files = Files.walk(artifact)) {
      List<Path> jars = files.filter(file -> file.toString().endsWith(ending)).toList();
      assertThat(jars).as("%s in %s", ending, artifact).hasSize(1);
      try (var jar = new ZipFile(jars.get(0).toFile())) {
        return jar.stream().map(ZipEntry::getName).toList();
      }
    }
  }

  private static void send(Broker broker, String celsius, String time) throws Exception {
    String event =
        "{\"sensor\":\"attic\",\"celsius\":%s,\"at\":\"2025-03-03T%sZ\"}".formatted(celsius, time);
    try (var producer = broker.producer()) {
      producer.send(new ProducerRecord<>("temperatures", event)).get();
    }
  }
}
