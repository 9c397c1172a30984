package io.tidewater.cli.init;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the proposed file on its own sample. */
@Tag("slow")
class InitAndRunTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @ParameterizedTest
  @CsvSource({
    "flattened-delete, id name, 1 a2",
    "flattened-with-schema, id name price, 1 a2 12.5",
    "reserved-source-column, id _deleted__source, 1 false;2 false",
    "page-views, user_id page, 7 /;7 /boots;7 /cart;8 /"
  })
  void givesTheRightTable(String name, String columns, String rows, @TempDir Path directory)
      throws Exception {
    var cli = new Cli(directory.resolve("home"), Map.of("KAFKA_BROKERS", BROKER.address()));
    Path sample = Path.of(getClass().getResource(name + ".jsonl").toURI());
    Path pipeline =
        Files.writeString(
            directory.resolve("pipeline.yaml"), cli.run("init", sample).exits(0).out());

    cli.run("run", pipeline, "--input", sample).exits(0);

    assertThat(cli.run("scan", pipeline).exits(0).lines())
        .map(Json::parse)
        .map(
            row ->
                Stream.of(columns.split(" ", -1))
                    .map(column -> row.required(column).asText().replace("12.50", "12.5"))
                    .collect(joining(" ")))
        .containsExactlyInAnyOrder(rows.split(";", -1));
    cli.run("audit", pipeline).exits(0);
    assertThat(cli.run("peek", pipeline, "dead").exits(0).out()).isEmpty();
  }
}
