package io.tidewater.jobs.view.query;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tidewater.jobs.testing.JobRig;
import io.tidewater.jobs.view.ViewRig;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.view.ViewProgress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Runs the queries for which Flink's streaming operators alone would differ from SQL. */
@Tag("slow")
class QueryResultsTest {
  @RegisterExtension static final MiniClusterExtension FLINK = JobRig.cluster(4);
  private static final String VIEW = "shop.totals";

  @TempDir Path directory;
  private ViewRig rig;

  @BeforeEach
  void createInput() {
    rig = new ViewRig(directory);
    rig.create(
        "shop.parcels",
        required(1, "id", Types.LongType.get()),
        optional(2, "city", Types.StringType.get()),
        optional(3, "kilos", Types.DoubleType.get()));
  }

  @AfterEach
  void stop() throws Exception {
    rig.close();
  }

  @Test
  void aTotalHasItsRowWhenEmptyAndKeepsNoTraceOfWhatWent() throws Exception {
    String sql =
        "SELECT COUNT(*) AS n, SUM(kilos) AS kilos FROM parcels UNION ALL SELECT * FROM (VALUES (-1, 1e0), (-2, 2e0))";
    JobClient job = rig.start(VIEW, sql, List.of(), Map.of());
    assertThat(rig.rowsOnceCurrent(VIEW, job))
        .containsExactlyInAnyOrder("0 null", "-1 1.0", "-2 2.0");
    rig.put("shop.parcels", 1L, "a", 0.1)
        .put("shop.parcels", 2L, "a", 1e20)
        .put("shop.parcels", 3L, "a", Double.NaN)
        .commit();
    assertThat(rig.rowsOnceCurrent(VIEW, job))
        .containsExactlyInAnyOrder("3 NaN", "-1 1.0", "-2 2.0");

    String state =
        job.stopWithSavepoint(false, directory.toUri().toString(), SavepointFormatType.CANONICAL)
            .get();
    rig.delete("shop.parcels", 2L).delete("shop.parcels", 3L).commit();
    job = rig.start(VIEW, sql, List.of(), Map.of("execution.state-recovery.path", state));
    assertThat(rig.rowsOnceCurrent(VIEW, job))
        .containsExactlyInAnyOrder("1 0.1", "-1 1.0", "-2 2.0");
    rig.delete("shop.parcels", 1L).commit();
    assertThat(rig.rowsOnceCurrent(VIEW, job))
        .containsExactlyInAnyOrder("0 null", "-1 1.0", "-2 2.0");
    assertThat(ViewProgress.of(rig.table(VIEW)).orElseThrow().generation()).isEqualTo(1);
    assertThatThrownBy(
            () ->
                ViewQuery.plan(
                    "SELECT n FROM totals",
                    List.of(),
                    "shop.parcels",
                    rig.catalog(),
                    new Configuration()))
        .hasMessageContaining(
            "shop.totals, which is a view of shop.parcels, which is this view's own table");
  }

  @Tag("soak")
  @Test
  void aSubqueryOverNoRowsCountsZeroAndTiesDoNotGoToTheFirstToArrive() throws Exception {
    String sql =
        "SELECT id, (SELECT COUNT(*) FROM parcels WHERE kilos > 5) AS heavy FROM parcels ORDER BY kilos DESC LIMIT 1";
    rig.put("shop.parcels", 2L, "a", 1.0).commit();
    JobClient job = rig.start(VIEW, sql, List.of(), Map.of());
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactly("2 0");
    rig.put("shop.parcels", 1L, "a", 1.0).commit();
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactly("1 0");
    rig.put("shop.parcels", 3L, "a", 9.0).commit();
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactly("3 1");
  }

  @Test
  void aNanInAnOrderStopsTheJobBeforeItsCommit() throws Exception {
    rig.put("shop.parcels", 1L, "a", 1.0).put("shop.parcels", 2L, "b", 2.0).commit();
    String sql = "SELECT id FROM parcels %s ORDER BY kilos DESC LIMIT 1";
    JobClient job = rig.start(VIEW, sql.formatted(""), List.of(), Map.of());
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactly("2");

    rig.put("shop.parcels", 0L, "c", Double.NaN).put("shop.parcels", 3L, "c", 3.0).commit();
    assertThatThrownBy(() -> rig.rowsOnceCurrent(VIEW, job))
        .hasStackTraceContaining("orders rows by kilos, which is NaN");
    assertThat(rig.rows(VIEW)).containsExactly("2");

    String remedied = sql.formatted("WHERE CAST(kilos AS STRING) <> 'NaN'");
    assertThat(rig.rowsOnceCurrent(VIEW, rig.start(VIEW, remedied, List.of(), Map.of())))
        .containsExactly("3");
  }

  @Tag("soak")
  @Test
  void aTopNOfExactSumsFollowsThem() throws Exception {
    String sql =
        "SELECT city, n FROM (SELECT city, ROW_NUMBER() OVER (ORDER BY SUM(kilos) DESC) AS n FROM parcels GROUP BY city) WHERE n <= 2";
    rig.put("shop.parcels", 1L, "a", 1.0)
        .put("shop.parcels", 2L, "b", 2.0)
        .put("shop.parcels", 3L, "c", 3.0)
        .commit();
    JobClient job = rig.start(VIEW, sql, List.of(), Map.of());
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactlyInAnyOrder("c 1", "b 2");

    rig.put("shop.parcels", 4L, "a", 5.0).delete("shop.parcels", 3L).commit();
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactlyInAnyOrder("a 1", "b 2");
  }

  @Tag("soak")
  @Test
  void aSortedArrayLosesWhatWent() throws Exception {
    String sql = "SELECT kilos, ARRAY_SORT(ARRAY_AGG(city)) AS cities FROM parcels GROUP BY kilos";
    rig.put("shop.parcels", 1L, "b", 1.0)
        .put("shop.parcels", 2L, null, 1.0)
        .put("shop.parcels", 3L, "a", 1.0)
        .put("shop.parcels", 4L, "b", 1.0)
        .commit();
    JobClient job = rig.start(VIEW, sql, List.of(), Map.of());
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactly("1.0 [null, a, b, b]");
    rig.delete("shop.parcels", 1L).put("shop.parcels", 2L, "c", 1.0).commit();
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactly("1.0 [a, b, c]");
  }

  @Tag("soak")
  @Test
  void aDivisionByZeroStopsTheJobBeforeItsCommit() throws Exception {
    rig.put("shop.parcels", 1L, "a", 1.0).commit();
    JobClient job = rig.start(VIEW, "SELECT 10 / id AS part FROM parcels", List.of(), Map.of());
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactly("10");
    rig.put("shop.parcels", 0L, "a", 1.0).put("shop.parcels", 2L, "a", 1.0).commit();
    Throwable failure = catchThrowable(() -> rig.rowsOnceCurrent(VIEW, job));
    assertThat(QueryFailures.explain(failure))
        .hasValueSatisfying(text -> assertThat(text).contains("NULLIF"));
    assertThat(rig.rows(VIEW)).containsExactly("10");
  }

  @Tag("soak")
  @Test
  void aBatchHasTheSameExactSumsAndBreaksTiesAlike() throws Exception {
    StreamExecutionEnvironment batch =
        StreamExecutionEnvironment.getExecutionEnvironment(
            Configuration.fromMap(
                Map.of("execution.runtime-mode", "BATCH", "parallelism.default", "2")));
    DataStream.Collector<String> result = new DataStream.Collector<>();
    ViewQuery.plan(
            "SELECT city, SUM(kilos) AS kilos FROM parcels GROUP BY city ORDER BY kilos DESC LIMIT 1",
            List.of(),
            VIEW,
            rig.catalog(),
            new Configuration())
        .addTo(
            batch,
            new QueryEnds() {
              @Override
              public DataStream<RowData> read(ReadableTable table) {
                return batch.fromData(
                    Stream.of("b 0.1", "a 1e20", "a 0.1", "a -1e20")
                        .map(text -> text.split(" ", -1))
                        .<RowData>map(
                            values ->
                                GenericRowData.of(
                                    StringData.fromString(values[0]), Double.valueOf(values[1])))
                        .toList(),
                    InternalTypeInfo.of(RowTypes.rowType(table.columns())));
              }

              @Override
              public DataStreamSink<?> write(DataStream<RowData> rows) {
                new DataStream<>(batch, rows.getTransformation())
                    .map(new Printing())
                    .collectAsync(result);
                return rows.sinkTo(new DiscardingSink<>());
              }
            });
    batch.executeAsync();
    assertThat(result.getOutput()).toIterable().containsExactly("a 0.1");
  }

  private static final class Printing implements MapFunction<RowData, String> {
    private static final long serialVersionUID = 1L;

    @Override
    public String map(RowData row) {
      return row.getString(0) + " " + row.getDouble(1);
    }
  }
}
