package io.tidewater.sinks.partial;

import static io.tidewater.sinks.partial.TextRows.SCHEMA;
import static io.tidewater.sinks.partial.TextRows.delete;
import static io.tidewater.sinks.partial.TextRows.partial;
import static io.tidewater.sinks.partial.TextRows.whole;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.Rig;
import io.tidewater.sinks.TableChanges;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.model.VersionsColumn;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class PartialRowsInSinkTest {
  @TempDir Path scratch;
  private Rig rig;

  @BeforeEach
  void createTable() {
    rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch);
  }

  @Tag("slow")
  @Test
  void aFieldOfExtraFollowsItsColumnOrElseItsOwnVersion() {
    try (Rig.Job job = rig.startPartial("live")) {
      job.send(partial("1@3 a=null _extra={\"a\":[1],\"x\":3}"), partial("2@1 _extra=no-json"))
          .commit();
      job.send(partial("1@2 _extra={\"x\":2,\"y\":2}"), partial("1@5 b=b5"), partial("2@2 a=a"))
          .commit();
      assertThat(rows())
          .containsExactly("1@5 b=b5 _extra={\"a\":[1],\"x\":3,\"y\":2}", "2@2 a=a _extra=no-json");

      job.send(partial("1@4 a=fits")).commit();
      assertThat(rows()).contains("1@5 a=fits b=b5 _extra={\"x\":3,\"y\":2}");
    }
  }

  @Test
  void afterTheSwitchAnOlderEventFillsOnlyTheNullsOfAWholeRow() {
    try (Rig.Job job = rig.start("live")) {
      job.send(whole("1@5 a=a5"), whole("2@5 a=a5")).commit();
    }
    assertThat(VersionsColumn.in(rig.table().schema())).isNull();
    try (Rig.Job job = rig.startPartial("live")) {
      job.send(partial("1@3 a=a3 b=b3"), partial("2@5 a=z b=null")).commit();
      job.send(partial("2@3 b=b3")).commit();
    }
    assertThat(rows()).containsExactly("1@5 a=a5 b=b3", "2@5 a=a5");
  }

  @Test
  void aRunningJobWithoutPartialMergesItsWholeRowsByTheSameRule() {
    try (Rig.Job wholeRows = rig.start("repair");
        Rig.Job job = rig.startPartial("live")) {
      Batch racing = wholeRows.send(whole("1@3 a=a3 b=b3")).cut();
      job.send(
              partial("1@5 a=a5"),
              partial("2@1 b=b1"),
              partial("2@5 a=a5"),
              partial("3@1 b=b1"),
              partial("3@5 a=a5"))
          .commit();
      wholeRows.commit(racing);
      wholeRows.send(whole("2@3 a=a3"), delete("3@3")).commit();
      job.send(partial("2@2 b=b2")).commit();
    }
    assertThat(rows()).containsExactly("1@5 a=a5 b=b3", "2@5 a=a5", "3@5 a=a5");
  }

  @Tag("slow")
  @Test
  void aColumnThatARowsSchemaLacksIsAbsent() {
    try (Rig.Job old = rig.startPartial("live")) {
      old.send(whole("1@5 a=a5 b=b5"), whole("2@5 a=a5 b=b5")).commit();
      rig.table()
          .updateSchema()
          .addColumn("c", Types.StringType.get(), Literal.of("default"))
          .addColumn("d", Types.StringType.get())
          .commit();
      old.send(partial("2@6 a=a6"), partial("3@6 a=a6")).commit();
      try (Rig.Job wider = rig.startPartial("repair")) {
        for (long key = 1; key <= 3; key++) {
          wider.send(
              new Change.Partial(
                  GenericRowData.of(
                      key,
                      2L,
                      null,
                      null,
                      null,
                      StringData.fromString("c2"),
                      StringData.fromString("d2")),
                  List.of(2, 3)));
        }
        assertThat(rows()).contains("2@6 a=a6 b=b5 c=default", "3@6 a=a6 c=default");
        wider.commit();
      }
      old.send(whole("1@7 a=a7")).commit();
    }
    assertThat(rows())
        .containsExactly("1@7 a=a7 c=c2 d=d2", "2@6 a=a6 b=b5 c=c2 d=d2", "3@6 a=a6 c=c2 d=d2");
  }

  @Tag("slow")
  @Test
  void nestedValuesOfOneVersionGiveOneResultInEitherOrder() {
    Schema nested =
        new Schema(
            SCHEMA.findField(1),
            SCHEMA.findField(2),
            optional(
                3,
                "parts",
                Types.ListType.ofOptional(
                    4,
                    Types.StructType.of(
                        optional(
                            5,
                            "sizes",
                            Types.MapType.ofOptional(
                                6, 7, Types.StringType.get(), Types.BinaryType.get()))))));
    rig = new Rig(nested, PartitionSpec.unpartitioned(), scratch);
    for (int round = 0; round < 2; round++) {
      try (Rig.Job job = rig.startPartial("live")) {
        for (long key = 0; key < 2; key++) {
          byte[] size = {(byte) (key ^ round)};
          job.send(
              new Change.Upsert(
                  GenericRowData.of(
                      key,
                      1L,
                      new GenericArrayData(
                          new Object[] {
                            GenericRowData.of(
                                new GenericMapData(Map.of(StringData.fromString("s"), size)))
                          }))));
        }
        job.commit();
      }
    }
    assertThat(TestTables.rows(rig.table()))
        .hasSize(2)
        .extracting(row -> ((Record) ((List<?>) row.get(2)).get(0)).get(0))
        .containsOnly(Map.of("s", ByteBuffer.wrap(new byte[] {1})));
  }

  @Tag("slow")
  @Test
  void aRowThatIsTooLargeForTheCacheIsReadFromItsFile() {
    String huge = "x".repeat(2 << 20);
    try (Rig.Job job = rig.startPartial("live")) {
      job.send(partial("1@1 a=small")).commit();
      job.send(partial("1@2 a=" + huge)).commit();
      job.send(partial("1@3 b=b3")).commit();
    }
    assertThat(rows().equals(List.of("1@3 a=" + huge + " b=b3"))).isTrue();
  }

  @Tag("slow")
  @Test
  void aRowThatAnotherEngineInsertsIsMergedAndNotDropped() throws IOException {
    try (Rig.Job job = rig.startPartial("live")) {
      job.send(partial("1@5 a=a5"), partial("2@1 a=a1 b=b1")).commit();
      insert(rig.table(), 1, 3, "theirs", "theirs");
      insert(rig.table(), 2, 3, "theirs", null);
      job.send(partial("3@1")).commit();
    }
    assertThat(rows()).containsExactly("1@5 a=a5 b=theirs", "2@3 a=theirs b=b1", "3@1");
  }

  @Tag("slow")
  @Test
  void changesShowARowThatChangedAtItsVersionAndNoneThatOnlyGainedVersions() {
    try (Rig.Job job = rig.startPartial("live")) {
      job.send(partial("1@5 a=a5"), partial("2@5 a=a5")).commit();
      Snapshot before = rig.table().currentSnapshot();
      job.send(partial("1@3 b=b3"), partial("2@3 b=null")).commit();

      List<TableChanges.RowChange> changes = new ArrayList<>();
      new TableChanges(rig.table(), List.of("key"), scratch)
          .between(before, rig.table().currentSnapshot(), changes::add);
      assertThat(changes)
          .map(
              change ->
                  TextRows.describe(change.before()) + " > " + TextRows.describe(change.after()))
          .containsExactly("1@5 a=a5 > 1@5 a=a5 b=b3");
      assertThat(changes.get(0).after().size()).isEqualTo(SCHEMA.columns().size());
    }
  }

  @Tag("slow")
  @Test
  void rowsThatCouldNotBeStoredInSomeOrderAreRefused() {
    rig.table().updateSchema().allowIncompatibleChanges().requireColumn("a").commit();
    try (Rig.Job job = rig.startPartial("live");
        Rig.Job wholeRows = rig.start("repair")) {
      assertThatThrownBy(() -> job.send(partial("1@1 b=b")))
          .hasMessageContaining("leaves out the required column a");
      assertThatThrownBy(() -> job.send(new Change.Partial(TextRows.row("1@1 a=a"), List.of(1))))
          .hasMessageContaining("leaves out version, which is part of its key or its order");
      assertThatThrownBy(() -> wholeRows.send(partial("1@1 a=a")))
          .hasMessageContaining("without partial()");
    }
  }

  @Tag("slow")
  @Test
  void aColumnThatCannotBeCopiedStopsTheJobBeforeItIsLost() {
    try (Rig.Job job = rig.startPartial("live")) {
      rig.table()
          .updateSchema()
          .addColumn(
              "theirs",
              Types.StructType.of(Types.NestedField.required(1, "id", Types.LongType.get())))
          .commit();
      assertThatThrownBy(() -> job.send(partial("1@1 a=a")).commit())
          .isInstanceOf(TableConflictException.class)
          .hasMessageContaining("would lose the values in column theirs");
    }
  }

  private static void insert(Table table, long key, long version, String a, String b)
      throws IOException {
    Record row = GenericRecord.create(table.schema()).copy("key", key, "version", version, "a", a);
    row.setField("b", b);
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newDataWriter(
                OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(),
                table.spec(),
                null);
    try (writer) {
      writer.write(row);
    }
    table.newAppend().appendFile(writer.toDataFile()).commit();
  }

  private List<String> rows() {
    return TextRows.in(rig.table());
  }
}
