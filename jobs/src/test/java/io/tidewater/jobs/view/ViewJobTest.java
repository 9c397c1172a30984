package io.tidewater.jobs.view;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.testing.JobRig;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.view.ViewProgress;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ViewJobTest {
  @RegisterExtension static final MiniClusterExtension FLINK = JobRig.cluster(4);

  private static final String TIERS =
      "SELECT o.id, o.cents, c.tier FROM orders o LEFT JOIN shop.customers c ON c.id = o.customer";
  private static final String VIEW = "shop.result";

  @TempDir Path directory;
  private ViewRig rig;

  @BeforeEach
  void createInputs() {
    rig = new ViewRig(directory);
    rig.create(
        "shop.orders",
        required(1, "id", Types.LongType.get()),
        optional(2, "customer", Types.StringType.get()),
        optional(3, "cents", Types.LongType.get()));
    rig.create(
        "shop.customers",
        required(1, "id", Types.StringType.get()),
        optional(2, "tier", Types.StringType.get()));
  }

  @AfterEach
  void stop() throws Exception {
    rig.close();
  }

  @Test
  void anOrderShowsBeforeItsCustomerAndGetsItsTierLater() throws Exception {
    rig.put("shop.orders", 1L, "ann", 100L).put("shop.orders", 2L, "bo", 200L).commit();
    JobClient job = rig.start(VIEW, TIERS, List.of("id"), Map.of());
    assertThat(rig.rowsOnceCurrent(VIEW, job))
        .containsExactlyInAnyOrder("1 100 null", "2 200 null");

    rig.put("shop.customers", "ann", "gold").put("shop.orders", 2L, "ann", 250L).commit();
    assertThat(rig.rowsOnceCurrent(VIEW, job))
        .containsExactlyInAnyOrder("1 100 gold", "2 250 gold");

    String state =
        job.stopWithSavepoint(false, directory.toUri().toString(), SavepointFormatType.CANONICAL)
            .get();
    rig.delete("shop.orders", 1L).put("shop.customers", "ann", "silver").commit();
    job =
        rig.start(
            VIEW,
            TIERS,
            List.of("id"),
            Map.of("execution.state-recovery.path", state, "parallelism.default", "1"));
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactly("2 250 silver");
    assertThat(ViewProgress.of(rig.table(VIEW)).orElseThrow().generation()).isEqualTo(1);
  }

  @Test
  void aChangedQueryPassesOverTheStateAndReplacesAllRows() throws Exception {
    String sums =
        "SELECT customer, SUM(cents) AS cents FROM orders GROUP BY customer ORDER BY 2 DESC LIMIT %d";
    rig.put("shop.orders", 1L, "ann", 100L).put("shop.orders", 2L, "bo", 200L).commit();
    JobClient job = rig.start(VIEW, sums.formatted(2), List.of("customer"), Map.of());
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactlyInAnyOrder("ann 100", "bo 200");
    String state =
        job.stopWithSavepoint(false, directory.toUri().toString(), SavepointFormatType.CANONICAL)
            .get();

    rig.put("shop.orders", 3L, "bo", 300L).commit();
    job =
        rig.start(
            VIEW,
            sums.formatted(1),
            List.of("customer"),
            Map.of("execution.state-recovery.path", state));
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactly("bo 500");
    assertThat(ViewProgress.of(rig.table(VIEW)).orElseThrow().generation()).isEqualTo(2);
  }

  @Test
  void withoutAKeyEqualRowsAreCounted() throws Exception {
    rig.put("shop.orders", 1L, "ann", 1L).put("shop.orders", 2L, "ann", 1L).commit();
    JobClient job = rig.start(VIEW, "SELECT customer FROM orders", List.of(), Map.of());
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactly("ann", "ann");

    rig.put("shop.orders", 1L, "bo", 1L).commit();
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactlyInAnyOrder("ann", "bo");
  }

  @Test
  void aKeyThatTurnsOutNotToBeUniqueStopsTheJobBeforeItsCommit() throws Exception {
    rig.put("shop.orders", 1L, "ann", 100L).commit();
    JobClient job =
        rig.start(VIEW, "SELECT customer, cents FROM orders", List.of("customer"), Map.of());
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactly("ann 100");

    rig.put("shop.orders", 2L, "ann", 200L).commit();
    assertThatThrownBy(() -> rig.rowsOnceCurrent(VIEW, job))
        .hasStackTraceContaining("gives two rows with the same customer");
    assertThat(rig.rows(VIEW)).containsExactly("ann 100");
  }

  @Test
  void anInputWithTwoRowsOfOneKeyStopsTheJobBeforeItsCommit() throws Exception {
    rig.put("shop.orders", 1L, "ann", 100L).put("shop.customers", "ann", "gold").commit();
    JobClient job = rig.start(VIEW, TIERS, List.of(), Map.of());
    assertThat(rig.rowsOnceCurrent(VIEW, job)).containsExactly("1 100 gold");

    try (DirectSink appender =
        TableSink.builder(rig.properties(), "shop.customers")
            .progressName("other")
            .build()
            .openDirect()) {
      appender.write(
          new Change.Upsert(
              GenericRowData.of(StringData.fromString("ann"), StringData.fromString("tin"), 9L)));
      appender.commit();
    }
    assertThatThrownBy(() -> rig.rowsOnceCurrent(VIEW, job))
        .hasStackTraceContaining("Table shop.customers has two rows with the same id");
    assertThat(rig.rows(VIEW)).containsExactly("1 100 gold");
  }

  @Test
  void aColumnThatIsOnlyPassedOnKeepsItsTypeAndItsValue() throws Exception {
    UUID id = UUID.fromString("0f8fad5b-d9cb-469f-a165-70867728950e");
    rig.create(
        "shop.visits",
        required(1, "id", Types.UUIDType.get()),
        optional(2, "customer", Types.StringType.get()),
        optional(3, "slot", Types.StructType.of(optional(4, "begins", Types.TimeType.get()))));
    rig.put("shop.visits", UUIDUtil.convert(id), "ann", GenericRowData.of(1L)).commit();
    JobClient job =
        rig.start(
            VIEW,
            "SELECT v.id, UPPER(v.id) AS loud, v.slot.begins AS begins, COUNT(*) AS n FROM visits v LEFT JOIN customers c ON c.id = v.customer WHERE v.id <> 'none' GROUP BY v.id, v.slot.begins",
            List.of(),
            Map.of());

    assertThat(rig.rowsOnceCurrent(VIEW, job))
        .containsExactly(id + " " + id.toString().toUpperCase(Locale.ROOT) + " 00:00:00.000001 1");
    assertThat(rig.table(VIEW).schema().columns())
        .map(column -> column.type().toString())
        .startsWith("uuid", "string", "time", "long");
  }
}
