package io.tidewater.jobs.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.InstantiationUtil;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectedPipelineTest {
  private static final String WITHOUT_COLUMNS =
      """
      name: orders
      job: upsert
      source: {topics: [orders], format: debezium-json%s}
      upsert: {key: [id]}
      table: {name: shop.orders}
      """;

  @TempDir Path directory;

  @Test
  void inferredColumnsLeaveAClustersSecretsAsReferences() throws IOException {
    Path secret = Files.writeString(directory.resolve("secret"), "hunter2");
    String catalog = "catalog: {type: rest, uri: 'http://127.0.0.1:1', token: '${file:%s}'}";
    Path file =
        write(WITHOUT_COLUMNS.formatted(", brokers: '127.0.0.1:1'") + catalog.formatted(secret));
    var open = new Offline(PipelineFile.readForCluster(file));

    open.takeColumns(columns());

    assertThat(open.hasColumns()).isTrue();
    assertThat(new String(InstantiationUtil.serializeObject(open.pipeline().connections()), UTF_8))
        .contains(secret.toString())
        .doesNotContain("hunter2");
  }

  @Test
  void inferredColumnsKeepTheConnectionsThatStandIn() throws IOException {
    var open = new Offline(PipelineFile.read(write(WITHOUT_COLUMNS.formatted("")), Map.of()));
    open.useCatalog(Map.of("type", "hadoop"));
    open.useBrokers("127.0.0.1:1");
    assertThat(open.hasColumns()).isFalse();

    open.takeColumns(columns());

    assertThat(open.hasColumns()).isTrue();
    assertThat(open.pipeline().catalog()).containsExactly(Map.entry("type", "hadoop"));
    assertThat(open.pipeline().source().brokers()).isEqualTo("127.0.0.1:1");
  }

  private static List<Column> columns() {
    return List.of(Column.of("id", ColumnType.Simple.LONG));
  }

  private Path write(String text) throws IOException {
    return Files.writeString(directory.resolve("pipeline.yaml"), text);
  }

  private static final class Offline extends ConnectedPipeline {
    Offline(PipelineFile file) {
      super(file);
    }

    @Override
    public Catalog catalog() {
      throw new AssertionError("No catalog is needed.");
    }

    @Override
    public KafkaAccess kafka() {
      throw new AssertionError("No broker is needed.");
    }
  }
}
