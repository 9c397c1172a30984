package io.tidewater.sinks.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.Gate;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.progress.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A gate that holds back any commit with a null note, and all that come after it. */
@ParameterizedClass
@ValueSource(strings = {"hadoop", "rest"})
@Tag("slow")
class StagingTest {
  private static final Gate NO_NULLS =
      commit -> new Gate.Verdict(!commit.isBehindOthers() && commit.nullsIn("note") == 0, Map.of());

  @Parameter String catalogType;
  @TempDir Path root;
  private RestServer server;
  private Map<String, String> properties;
  private Warehouse warehouse;
  private DirectSink sink;

  @BeforeEach
  void start() throws IOException {
    server = new RestServer(root);
    properties = catalogType.equals("rest") ? server.properties() : Warehouse.local(root);
    warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned(), properties);
    warehouse
        .table()
        .updateProperties()
        .set(TableProperties.MAX_SNAPSHOT_AGE_MS, "1")
        .set(TableProperties.MAX_REF_AGE_MS, "1")
        .commit();
    restart(NO_NULLS);
  }

  @AfterEach
  void stop() {
    sink.close();
    warehouse.close();
    server.close();
  }

  @Test
  void upkeepGoesOnAndKeepsBothBranchesWhole() throws IOException {
    commit("1@1", "2@1");
    commit("1@2?", "-2@2");
    commit("3@1");
    commit("4@1");
    assertThat(warehouse.tidy(Chore.COMPACT, Chore.values()))
        .map(Outcome::chore)
        .contains(Chore.COMPACT, Chore.EXPIRE);
    commit("3@2");

    assertThat(published()).containsExactly("1@1", "2@1");
    assertThat(warehouse.table().properties())
        .containsEntry("tidewater.progress.live.batch.number", "1");
    assertThat(Staging.publish(warehouse.table())).isTrue();
    assertThat(warehouse.table().refs()).containsOnlyKeys("main");
    commit("2@1", "5@1");
    assertThat(published()).containsExactly("1@2", "3@2", "4@1", "5@1");
  }

  @Test
  void aDiscardTakesBackRowsProgressAndTombstones() throws IOException {
    commit("1@1", "-9@1");
    commit("1@2?", "-2@5");
    warehouse.tidy(Chore.COMPACT, Chore.values());
    Rollback.discardStaged(warehouse.catalog, Warehouse.NAME);

    assertThatThrownBy(() -> commit("3@1"))
        .isInstanceOf(TableConflictException.class)
        .hasMessageContaining("rolled back");
    restart(NO_NULLS);
    assertThat(sink.progress().batch().number()).isOne();
    commit("1@2", "2@1", "9@1");
    assertThat(published()).containsExactly("1@2", "2@1");
  }

  @Test
  void theFirstCommitCanBeHeldAndDiscarded() throws IOException {
    commit("1@1?");
    assertThat(warehouse.table().currentSnapshot()).isNull();
    warehouse.tidy(Chore.COMPACT, Chore.values());
    Rollback.discardStaged(warehouse.catalog, Warehouse.NAME);

    restart(NO_NULLS);
    assertThat(sink.progress()).isEqualTo(Progress.NONE);
    commit("1@1");
    assertThat(published()).containsExactly("1@1");
  }

  @Test
  void anotherEnginesChangeToMainIsNeverUndone() throws IOException {
    commit("1@1");
    commit("2@1?");
    warehouse.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();

    restart(commit -> new Gate.Verdict(true, Map.of()));
    commit("3@1");
    assertThatThrownBy(() -> Staging.publish(warehouse.table()))
        .hasMessageContaining("Another engine");
    assertThat(published()).isEmpty();
  }

  @Test
  void aSinkWithoutAGatePublishesNothingThatIsHeld() throws IOException {
    commit("1@1?");
    restart(null);
    commit("2@1");
    assertThat(published()).isEmpty();
    assertThat(rowsOf(Staging.view(warehouse.table()))).containsExactly("1@1", "2@1");
  }

  @Test
  void nullsAreCountedWhereTheTableKeepsNoMetrics() throws IOException {
    warehouse
        .table()
        .updateProperties()
        .set(TableProperties.DEFAULT_WRITE_METRICS_MODE, "none")
        .commit();
    commit("1@1");
    commit("2@1", "3@1?");
    assertThat(published()).containsExactly("1@1");
  }

  @Test
  void publishingTakesACommitThatCrossesIt() throws IOException {
    commit("1@1");
    commit("2@1?");
    Table stale = warehouse.table();
    server.beforeCommit.set(
        () ->
            Staging.view(server.catalog().loadTable(TableIdentifier.parse(Warehouse.NAME)))
                .newDelete()
                .deleteFromRowFilter(Expressions.equal("key", 1))
                .commit());
    Staging.publish(stale);
    assertThat(published())
        .isEqualTo(catalogType.equals("rest") ? List.of("2@1") : List.of("1@1", "2@1"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anErasureClearsBothBranchesAndPublishesNothing(boolean isForced) throws IOException {
    commit("1@1", "2@1", "-7@1");
    commit("3@1?", "1@2", "-4@3");
    Erasure erasure =
        new Erasure(warehouse.catalog, Warehouse.NAME, 1, List.of(1L), Warehouse.SECRET, root);
    erasure.remove(erasure.ban());

    assertThat(erasure.prove().traces()).isEmpty();
    assertThat(published()).containsExactly("2@1");
    if (isForced) {
      Staging.publish(warehouse.table());
    } else {
      Rollback.discardStaged(warehouse.catalog, Warehouse.NAME);
      restart(NO_NULLS);
      commit("3@1");
    }
    commit("1@9", "7@1", "4@1");
    assertThat(published())
        .isEqualTo(isForced ? List.of("2@1", "3@1") : List.of("2@1", "3@1", "4@1"));
  }

  @Test
  void aSubjectAmongTheTombstonesOfMainFailsTheProofUntilTheHoldEnds() throws IOException {
    commit("2@1", "-1@1");
    commit("3@1?", "-2@2");
    Erasure erasure =
        new Erasure(warehouse.catalog, Warehouse.NAME, 1, List.of(1L), Warehouse.SECRET, root);
    erasure.remove(erasure.ban());
    assertThat(erasure.prove().traces()).last().asString().contains("publish or discard");

    Rollback.discardStaged(warehouse.catalog, Warehouse.NAME);
    erasure.remove(erasure.ban());
    assertThat(erasure.prove().traces()).isEmpty();
    restart(NO_NULLS);
    commit("4@1");
    assertThat(published()).containsExactly("2@1", "4@1");
  }

  @Test
  void theViewKeepsATablesOwnWayToItsFiles() {
    Table table = warehouse.table();
    assertThat(Staging.view(table).io()).hasSameClassAs(table.io());
  }

  private void restart(Gate gate) {
    if (sink != null) {
      sink.close();
    }
    TableSinkBuilder builder =
        TableSink.builder(properties, Warehouse.NAME)
            .key("key")
            .orderBy("version")
            .secret(Warehouse.SECRET)
            .indexDirectory(root);
    sink = (gate == null ? builder : builder.gate(gate)).build().openDirect();
  }

  /**
   * Changes are {@code key@version}, with a minus in front for a delete, and a question mark after
   * a null note.
   */
  private void commit(String... changes) throws IOException {
    for (String change : changes) {
      String[] parts = change.replaceAll("[-?]", "").split("@", -1);
      RowData row =
          GenericRowData.of(
              Long.valueOf(parts[0]),
              Long.valueOf(parts[1]),
              change.endsWith("?") ? null : StringData.fromString("a note"));
      sink.write(change.startsWith("-") ? new Change.Delete(row) : new Change.Upsert(row));
    }
    sink.commit();
  }

  private List<String> published() {
    return rowsOf(warehouse.table());
  }

  private static List<String> rowsOf(Table table) {
    return TestTables.rows(table).stream()
        .map(row -> row.get(0) + "@" + row.get(1))
        .sorted()
        .toList();
  }
}
