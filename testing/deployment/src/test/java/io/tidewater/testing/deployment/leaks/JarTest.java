package io.tidewater.testing.deployment.leaks;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Artifacts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** What the jar for clusters holds. */
class JarTest {

  @Test
  void holdsTheClientsButNoFlinkBrokerOrLogger() throws IOException {
    Set<String> packages = packages(Artifacts.jar());

    assertThat(packages)
        .contains(
            "io/tidewater/jobs/cluster/",
            "org/apache/iceberg/aws/s3/",
            "org/apache/kafka/clients/consumer/",
            "software/amazon/awssdk/services/s3/",
            "org/postgresql/");
    assertThat(packages)
        // Iceberg's jar has one class of its own in each.
        .filteredOn(
            name -> !name.matches("org/apache/flink/(types/variant|table/api/runtime/types)/"))
        .filteredOn(
            name ->
                name.matches(
                    "(org/apache/flink|kafka|org/apache/kafka/(controller|coordinator|metadata|raft|storage)|scala|org/slf4j|org/apache/log4j|org/apache/logging|org/rocksdb|io/tidewater/cli)/.*"))
        .isEmpty();
  }

  private static Set<String> packages(Path jar) throws IOException {
    try (var zip = new ZipFile(jar.toFile())) {
      return new TreeSet<>(
          zip.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.endsWith(".class") && !name.endsWith("module-info.class"))
              .map(name -> name.replaceFirst("^META-INF/versions/\\d+/", ""))
              .map(name -> name.substring(0, name.lastIndexOf('/') + 1))
              .toList());
    }
  }
}
