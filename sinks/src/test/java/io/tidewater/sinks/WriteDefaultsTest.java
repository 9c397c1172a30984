package io.tidewater.sinks;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.settings.SinkLayout;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A column that the rows lack gets the table's write default, and never its initial one. */
class WriteDefaultsTest {
  private static final Type LONG = Types.LongType.get();
  private static final Type TEXT = Types.StringType.get();
  private static final Schema ROWS =
      new Schema(
          optional(1, "key", LONG),
          optional(2, "version", LONG),
          optional(3, "box", Types.StructType.of(optional(4, "size", LONG))));

  private record Case(Type type, Literal<?> stored, Object read) {}

  @TempDir Path scratch;

  @ParameterizedTest
  @EnumSource
  void newRowsGetTheWriteDefaultAndOlderOnesKeepTheInitialOne(Rig.Writes writes) {
    Rig rig =
        new Rig(
            ROWS, PartitionSpec.unpartitioned(), scratch, writes, Map.of("format-version", "3"));
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(1));
    }
    rig.table()
        .updateSchema()
        .addColumn("tier", TEXT, Literal.of("legacy"))
        .addColumn("was", TEXT, Literal.of("old"))
        .addRequiredColumn("region", TEXT, Literal.of("north"))
        .addColumn("box", "colour", TEXT, Literal.of("brown"))
        .commit();
    rig.table()
        .updateSchema()
        .updateColumnDefault("tier", Literal.of("basic"))
        .updateColumnDefault("was", null)
        .updateColumnDefault("region", Literal.of("south"))
        .updateColumnDefault("box.colour", Literal.of("white"))
        .commit();
    rig.table().updateSpec().addField("tier").commit();

    try (Rig.Job next = rig.start(job(rig))) {
      next.commit(row(2));
    }

    assertThat(TestTables.rows(rig.table()))
        .map(Object::toString)
        .containsExactlyInAnyOrder(
            "Record(1, 1, Record(5, brown), legacy, old, north)",
            "Record(2, 1, Record(5, white), basic, null, south)");
  }

  @Test
  void everyTypeOfDefaultIsWritten() {
    UUID uuid = UUID.fromString("f23e4567-e89b-12d3-a456-426614174000");
    ByteBuffer bytes = ByteBuffer.wrap(new byte[] {1, 2});
    List<Case> cases =
        List.of(
            new Case(Types.BooleanType.get(), Literal.of(true), true),
            new Case(Types.IntegerType.get(), Literal.of(7), 7),
            new Case(Types.FloatType.get(), Literal.of(1.5f), 1.5f),
            new Case(
                Types.DecimalType.of(20, 2),
                Literal.of(new BigDecimal("1.50")),
                new BigDecimal("1.50")),
            new Case(Types.DateType.get(), Literal.of(-1), LocalDate.of(1969, 12, 31)),
            new Case(Types.TimeType.get(), Literal.of(1L), LocalTime.ofNanoOfDay(1000)),
            new Case(
                Types.TimestampType.withZone(),
                Expressions.micros(-1),
                Instant.EPOCH.minusNanos(1000).atOffset(ZoneOffset.UTC)),
            new Case(
                Types.TimestampNanoType.withoutZone(),
                Expressions.nanos(1),
                LocalDateTime.ofEpochSecond(0, 1, ZoneOffset.UTC)),
            new Case(Types.UUIDType.get(), Literal.of(uuid), uuid),
            new Case(Types.BinaryType.get(), Literal.of(bytes), bytes));
    Rig rig = new Rig(ROWS, PartitionSpec.unpartitioned(), scratch);
    UpdateSchema added = rig.table().updateSchema();
    cases.forEach(each -> added.addColumn(name(each), each.type));
    added.commit();
    UpdateSchema defaults = rig.table().updateSchema();
    cases.forEach(each -> defaults.updateColumnDefault(name(each), each.stored));
    defaults.commit();

    try (Rig.Job job = rig.start(job(rig))) {
      job.commit(row(1));
    }

    Record row = TestTables.rows(rig.table()).get(0);
    cases.forEach(each -> assertThat(row.getField(name(each))).as(name(each)).isEqualTo(each.read));
  }

  private static SinkLayout job(Rig rig) {
    SinkLayout all = rig.layout("live");
    return SinkLayout.of(rig.table(), all.tableName(), all.job(), ROWS, all.key(), all.orderBy());
  }

  private static String name(Case each) {
    return "a_" + each.type.typeId();
  }

  private static RowData row(long key) {
    return GenericRowData.of(key, 1L, GenericRowData.of(5L));
  }
}
