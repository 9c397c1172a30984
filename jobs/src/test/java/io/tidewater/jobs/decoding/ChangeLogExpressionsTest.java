package io.tidewater.jobs.decoding;

import static io.tidewater.jobs.decoding.TestPartition.change;
import static io.tidewater.jobs.decoding.TestPartition.withSchema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.jobs.unchanged.CompletingFormat;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.RecordFormat;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Expressions beside a change log's own columns, and beside the values that it leaves out. */
@Tag("slow")
class ChangeLogExpressionsTest {
  @TempDir Path directory;
  private long offset;

  @Test
  void columnsThatStoreNoFieldAreAddedToThoseOfTheInput() {
    String columns =
        "columns: {twice: {type: long, expr: n * 2}, raw: {type: string, from: s, store: false}, s: {type: string, expr: UPPER(raw)}, trace: {type: string, from-header: t}}";
    String first =
        withSchema(
            change("c", "orders", 1, "{'id':1,'n':2,'s':'a'}"), "id:int32", "n:int32", "s:string");
    TestPartition mirror = partition("upsert:", columns, "where: twice > 0");
    assertThat(mirror.send("{'id':1}", first, "t=x")).isEqualTo("+I id=1 n=2 twice=4 s=A trace=x");
    assertThat(
            mirror.send(
                "{'id':2}",
                withSchema(
                    change("c", "orders", 2, "{'id':2,'n':9000000000,'more':true}"),
                    "id:int32",
                    "n:int64",
                    "more:boolean"),
                "t=y"))
        .isEqualTo("+I id=2 n=9000000000 twice=18000000000 trace=y more=true");

    assertThatThrownBy(() -> partition("columns: {s: {type: int, expr: n}}").send(null, first))
        .hasMessageContaining("'s' is also a field of the input");
    assertThat(
            partition(
                    "job: ingest",
                    "upsert:",
                    "unknown-fields: ignore",
                    "columns: {n: {type: int, store: false}, m: {type: int, expr: n}}")
                .send(null, first))
        .isEqualTo("+I m=2");

    PipelineFile file = file(columns);
    List<Column> input =
        List.of(Column.of("id", ColumnType.Simple.INT), Column.of("n", ColumnType.Simple.INT));
    Catalog catalog = catalogWith(file.withColumns(input).pipeline());
    assertThat(InferredColumns.inTable(file.pipeline(), catalog).orElseThrow().columns())
        .isEqualTo(input);
  }

  @Test
  void anArchiveDoesNotFilterByANullThatMayBeUnchanged() {
    Pipeline pipeline =
        file(
                "job: ingest",
                "upsert:",
                "columns: {id: int, scores: list<double>, ports: list<int>}",
                "where: CARDINALITY(scores) > 0 AND CARDINALITY(ports) > 0")
            .pipeline();
    Table table = catalogWith(pipeline).loadTable(TableIdentifier.parse("shop.orders"));
    TableAccess access = new InMemory(table);
    PipelineFormats formats = PipelineFormats.of(pipeline, table, access);
    // An audit's decoder needs no broker.
    RecordFormat.Decoder decoder =
        CompletingFormat.around(
                formats.live(),
                pipeline,
                formats.rows(),
                PipelineFormats.values(pipeline),
                access,
                CompletingFormat.Reader.AUDIT)
            .newDecoder();

    assertThat(send(decoder, "c", "null", "null")).contains("filtered");
    assertThat(send(decoder, "u", "[1]", "[1]")).startsWith("Row");
    assertThat(send(decoder, "u", "[1]", "null")).contains("filtered");
    assertThat(send(decoder, "u", "null", "[1]")).startsWith("Dead[reason=scores: ");
    assertThat(send(decoder, "u", "[]", "[" + "1,".repeat(999) + "1]")).contains("filtered");
    assertThat(send(decoder, "u", "[1]", "null")).startsWith("Dead[reason=ports: ");
  }

  private String send(RecordFormat.Decoder decoder, String op, String scores, String ports) {
    String change =
        "{'op':'%s','source':{'connector':'postgresql','lsn':%d,'ts_ms':1700000000000},'after':{'id':1,'scores':%s,'ports':%s}}"
            .formatted(op, offset + 1, scores, ports);
    return decoder.decode(TestPartition.record(offset++, "{'id':1}", change)).toString();
  }

  private record InMemory(Table table) implements TableAccess {
    @Override
    public <T> T with(Function<Table, T> work) {
      return work.apply(table);
    }
  }

  private static Catalog catalogWith(Pipeline pipeline) {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("test", Map.of());
    TableSetup.plan(pipeline, catalog).apply();
    return catalog;
  }

  private TestPartition partition(String... blocks) {
    return new TestPartition(directory, ofChanges(blocks));
  }

  private PipelineFile file(String... blocks) {
    return PipelineTexts.read(directory, PipelineTexts.with(ofChanges(blocks)));
  }

  private static String[] ofChanges(String... blocks) {
    return Stream.concat(
            Stream.of(
                "source: {topics: [orders], format: debezium-json, brokers: 'localhost:9092'}",
                "event-time:"),
            Stream.of(blocks))
        .toArray(String[]::new);
  }
}
