package io.tidewater.jobs.decoding;

import static io.tidewater.jobs.decoding.TestPartition.change;
import static io.tidewater.jobs.decoding.TestPartition.struct;
import static io.tidewater.jobs.decoding.TestPartition.withSchema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.InferredShape;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.table.TableSetup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A change log whose file names no key. */
class InferredKeyTest {
  private static final String DECLARED =
      "columns: {order_id: {type: long, from: id}, line: int, n: int}";
  private static final String ROW = "{'id':1,'line':2,'n':3}";

  @TempDir Path directory;

  @Test
  void columnsAndKeyComeFromTheSchemas() {
    TestPartition lines = partition("columns:");
    String key =
        "{'schema':{%s},'payload':{'line':2,'id':1,'__dbz__physicalTableIdentifier':'shop.db.lines'}}"
            .formatted(struct("line:int32", "id:int64", "__dbz__physicalTableIdentifier:string"));
    String[] fields = {"id:int64", "line:int32", "n:int32"};

    assertThat(lines.send("{'serverName':'shop'}", "{'ts_ms':1}")).isEqualTo("no-row");
    assertThat(lines.send(key, withSchema(change("c", "lines", 1, ROW), fields)))
        .isEqualTo("+I id=1 line=2 n=3");
    assertThat(lines.send(key, withSchema(change("d", "lines", 2, ROW), fields)))
        .isEqualTo("-D id=1 line=2");
  }

  @Test
  void declaredColumnsNeedNoSchema() {
    TestPartition lines = partition(DECLARED);

    assertThat(lines.send("{'id':1}", change("d", "lines", 1, ROW))).isEqualTo("-D order_id=1");
  }

  @Test
  void aChangeWithoutAKeyIsNeverTakenForAnUpsert() {
    TestPartition lines = partition(DECLARED);

    assertThat(lines.send(null, change("c", "lines", 1, ROW)))
        .startsWith("Stop")
        .contains("upsert.key", "job: ingest");
    assertThat(lines.send("1", change("c", "lines", 2, ROW))).contains("without fields");
    assertThatThrownBy(() -> lines.send("{'order_id':1}", change("c", "lines", 3, ROW)))
        .hasMessageContaining("no column reads the key's field");
  }

  @Test
  void aLaterKeyWithOtherFieldsIsNotApplied() {
    TestPartition lines = partition(DECLARED);

    assertThat(lines.send("{'id':1}", change("c", "lines", 1, ROW))).startsWith("+I");
    assertThat(lines.send("{'id':1,'line':2}", change("c", "lines", 2, ROW))).startsWith("Stop");
    assertThat(lines.send("{'line':2}", change("d", "lines", 3, ROW))).startsWith("Stop");
    assertThat(lines.send(null, change("u", "lines", 4, ROW))).startsWith("Dead");
  }

  @ParameterizedTest
  @ValueSource(strings = {"job: upsert", "job: history"})
  void anExistingTableGivesTheKeyThatItRecords(String job) throws IOException {
    PipelineFile file = PipelineTexts.read(directory, PipelineTexts.with(blocks(DECLARED, job)));
    Pipeline first = file.with(new InferredShape(List.of(), List.of("line", "id"))).pipeline();
    try (InMemoryCatalog catalog = new InMemoryCatalog()) {
      catalog.initialize("memory", Map.of());
      assertThat(file.pipeline().target().awaitsColumns()).isTrue();
      assertThat(InferredColumns.inTable(file.pipeline(), catalog)).isEmpty();
      TableSetup.plan(first, catalog).apply();

      Pipeline later =
          file.with(InferredColumns.inTable(file.pipeline(), catalog).orElseThrow()).pipeline();

      assertThat(later.target().awaitsColumns()).isFalse();
      assertThat(later.target().rows().key()).containsExactly("line", "order_id");
      assertThat(TableSetup.plan(later, catalog).differences()).isEmpty();
    }
  }

  private TestPartition partition(String columns) {
    return new TestPartition(directory, blocks(columns, "job: upsert"));
  }

  private static String[] blocks(String columns, String job) {
    return new String[] {
      "source: {topics: [orders], format: debezium-json}", "event-time:", "upsert:", columns, job
    };
  }
}
