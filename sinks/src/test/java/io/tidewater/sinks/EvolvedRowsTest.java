package io.tidewater.sinks;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.model.TableColumns;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EvolvedRowsTest {
  private static final Schema NARROW =
      new Schema(
          optional(1, "key", Types.IntegerType.get()),
          optional(2, "version", Types.DecimalType.of(5, 1)),
          optional(3, "sizes", Types.ListType.ofOptional(4, Types.FloatType.get())));

  @TempDir Path scratch;

  @Test
  void rowsFromBeforeAndAfterAWideningOfKeyAndPartitionMeet() throws IOException {
    Rig rig = new Rig(NARROW, PartitionSpec.builderFor(NARROW).identity("key").build(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(narrow(1, 1), narrow(2, 1), narrow(3, 1));
      job.send(new Change.Upsert(narrow(4, 1)));
      job.writer.flush();
      Table table = widen(rig.table());
      var rows = new EvolvedRows(table.schema(), NARROW, table.schema());
      int schema = table.schema().schemaId();

      job.send(
              sentOverTheNetwork(new Change.Upsert(rows.arrange(wide(1, 2)), schema)),
              new Change.Upsert(rows.arrange(wide(4, 2)), schema),
              new Change.Upsert(rows.arrange(wide(1L << 40, 2)), schema),
              sentOverTheNetwork(new Change.Delete(rows.arrange(wide(2, 2)), schema)))
          .commit();
      job.commit(narrow(2, 1), narrow(1, 1), narrow(3, 3));
    }
    assertThat(TestTables.rows(rig.table()))
        .map(Object::toString)
        .containsExactlyInAnyOrder(
            "Record(1, 2.0, null, new)",
            "Record(3, 3.0, [0.5], null)",
            "Record(4, 2.0, null, new)",
            "Record(1099511627776, 2.0, null, new)");
  }

  @Test
  void aRunningWriterFollowsWhatAnotherEngineDoesToTheColumns() {
    Rig rig = new Rig(NARROW, PartitionSpec.builderFor(NARROW).identity("key").build(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(narrow(1, 1), narrow(2, 1));
      Table table = widen(rig.table());
      table.updateSchema().renameColumn("key", "id").renameColumn("version", "v").commit();
      table.updateSchema().addColumn("version", Types.StringType.get()).commit();
      table.updateSpec().addField("note").commit();
      job.commit(narrow(1, 2));
    }
    assertThat(TestTables.rows(rig.table()))
        .map(Object::toString)
        .containsExactlyInAnyOrder(
            "Record(1, 2.0, [0.5], null, null)", "Record(2, 1.0, [0.5], null, null)");
  }

  @Test
  void aColumnKeepsTheNameThatItWasWrittenBy() {
    Table table = new Rig(NARROW, PartitionSpec.unpartitioned(), scratch).table();
    table
        .updateProperties()
        .set(TableColumns.NAMES, TableColumns.of(table, NARROW).names())
        .commit();
    table.updateSchema().renameColumn("key", "id").renameColumn("sizes", "key").commit();

    assertThat(TableColumns.of(table, NARROW).identified().asStruct()).isEqualTo(NARROW.asStruct());
    assertThat(table.properties())
        .containsEntry("tidewater.field-names", "1:key,2:version,3:sizes");
    Schema followed = new Schema(optional(9, "id", Types.IntegerType.get()));
    assertThat(TableColumns.of(table, followed).identified().findField("id").fieldId())
        .isEqualTo(1);
  }

  private static Table widen(Table table) {
    table
        .updateSchema()
        .updateColumn("key", Types.LongType.get())
        .updateColumn("version", Types.DecimalType.of(30, 1))
        .updateColumn("sizes.element", Types.DoubleType.get())
        .addColumn("note", Types.StringType.get())
        .commit();
    return table;
  }

  private static Change sentOverTheNetwork(Change change) throws IOException {
    var serializer = new ChangeSerializer(new RowDataSerializer(RowTypes.rowType(NARROW)));
    var out = new DataOutputSerializer(64);
    serializer.serialize(serializer.copy(change), out);
    return serializer.deserialize(new DataInputDeserializer(out.getCopyOfBuffer()));
  }

  private static RowData narrow(int key, long version) {
    return GenericRowData.of(
        key,
        DecimalData.fromBigDecimal(BigDecimal.valueOf(version), 5, 1),
        new GenericArrayData(new Float[] {0.5f}));
  }

  private static RowData wide(long key, long version) {
    return GenericRowData.of(
        key,
        DecimalData.fromBigDecimal(BigDecimal.valueOf(version), 30, 1),
        null,
        StringData.fromString("new"));
  }
}
