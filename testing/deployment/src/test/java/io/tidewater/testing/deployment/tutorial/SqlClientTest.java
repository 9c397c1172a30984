package io.tidewater.testing.deployment.tutorial;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the statements of the manual in Flink's own SQL client, with the jar for clusters. */
@Tag("soak")
class SqlClientTest {
  @Test
  void theManualsStatementsGiveItsResult(@TempDir Path folder) throws IOException {
    String statements =
        Pattern.compile("(?s)```sql\n(.*?)```")
            .matcher(Files.readString(Artifacts.checkout().resolve("docs/flink-sql.md")))
            .results()
            .map(block -> block.group(1))
            .collect(Collectors.joining())
            .replace("/tmp/", folder + "/");
    Path script = Files.writeString(folder.resolve("manual.sql"), statements);

    try (FlinkCluster flink =
        FlinkCluster.in(folder.resolve("flink"))
            .option("sql-gateway.endpoint.rest.bind-address", "127.0.0.1")
            .option("restart-strategy.type", "none")
            .session()) {
      String printed =
          flink
              .shell()
              .with("HADOOP_CLASSPATH", gatewayJar())
              .check(
                  "sql-client.sh",
                  "-j",
                  Artifacts.jar(),
                  "-f",
                  script,
                  "--history",
                  folder.resolve("history"));

      assertThat(printed)
          .doesNotContain("[ERROR]")
          .containsPattern("Oslo +\\| +3000")
          .contains("1 row in set");
    }
  }

  private static String gatewayJar() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(jar -> jar.contains("flink-sql-gateway"))
        .findAny()
        .orElseThrow();
  }
}
