package io.tidewater.sinks.variant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.Rig;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.schema.SameValues;
import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.flink.types.variant.BinaryVariantInternalBuilder;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.Variant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Variants that the sink reads back, its own and those of other engines. */
class StoredVariantsTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "key", Types.LongType.get()),
          optional(2, "version", Types.LongType.get()),
          optional(3, "body", Types.VariantType.get()),
          optional(4, "all", Types.ListType.ofOptional(5, Types.VariantType.get())));

  @TempDir Path scratch;

  @Test
  void shreddedOnesSurviveAPatchAndACompaction() throws IOException {
    Rig rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch);
    rig.table().replaceSortOrder().desc("key").commit();
    rig.table().updateProperties().set(TableProperties.PARQUET_SHRED_VARIANTS, "true").commit();
    List<String> bodies =
        List.of(
            "{'a':1,'b':{'c':[1.5,'x']}}", "{'a':70000,'z':null}", "{'a':3,'b':{'c':[]}}", "{}");
    appendShredded(rig.table(), bodies);

    try (Rig.Job job = rig.start("live")) {
      job.send(
          new Change.Patch(
              GenericRowData.of(0L, 2L, null, null),
              Change.DECLARED_SCHEMA,
              List.of(2, 3),
              new byte[0]));
      job.commit(
          GenericRowData.of(
              4L, 1L, flink("{'own':2}"), new GenericArrayData(new Object[] {flink("4"), null})));
      assertThat(job.rejected).isEmpty();
    }
    List<String> expected =
        List.of(
            "0@2 {'a':1,'b':{'c':[1.5,'x']}} [0, null]",
            "1@1 {'a':70000,'z':null} [1, null]",
            "2@1 {'a':3,'b':{'c':[]}} [2, null]",
            "3@1 {} [3, null]",
            "4@1 {'own':2} [4, null]");
    assertThat(rows(rig)).containsExactlyInAnyOrderElementsOf(expected);

    new Upkeep(rig.catalog(), Rig.NAME.toString(), scratch)
        .run(new UpkeepPolicy(Effort.THOROUGH, Duration.ofDays(3)), EnumSet.of(Chore.COMPACT));

    assertThat(rig.table().currentSnapshot().summary()).containsEntry("total-data-files", "1");
    assertThat(rows(rig)).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void equalValuesNeedNotHaveEqualBytes() throws IOException {
    assertThat(SameValues.test(iceberg("{'a':1.50,'b':[2]}"), iceberg("{'b':[2.0],'a':15e-1}")))
        .isTrue();
    for (String other :
        List.of(
            "{'a':'1'}",
            "{'A':1}",
            "{'a':[1]}",
            "{'a':1,'b':null}",
            "{'a':1.000000000000000000001}")) {
      assertThat(SameValues.test(iceberg("{'a':1}"), iceberg(other))).as(other).isFalse();
    }
    assertThat(SameValues.test(iceberg("['a','b']"), iceberg("['a\\',\\'b']"))).isFalse();
  }

  @Test
  void namesInTheOrderOfTheirBytesAreAllFound() {
    // The sorted names U+FF01 and U+1F30A, and an object that gives them the values 1 and 2.
    byte[] names = HexFormat.of().parseHex("1102000307" + "efbc81" + "f09f8c8a");
    byte[] object = HexFormat.of().parseHex("0202" + "0001" + "000204" + "0c01" + "0c02");

    assertThat(CanonicalVariant.text(VariantValues.toIceberg(new BinaryVariant(object, names))))
        .isEqualTo("{\"🌊\":2,\"！\":1}");
  }

  private static void appendShredded(Table table, List<String> bodies) throws IOException {
    DataWriter<Record> writer =
        FormatModelRegistry.<Record, Object>dataWriteBuilder(
                FileFormat.PARQUET,
                Record.class,
                table
                    .encryption()
                    .encrypt(table.io().newOutputFile(table.location() + "/theirs.parquet")))
            .schema(table.schema())
            .spec(table.spec())
            .set(TableProperties.PARQUET_SHRED_VARIANTS, "true")
            .build();
    try (writer) {
      for (int key = 0; key < bodies.size(); key++) {
        writer.write(
            GenericRecord.create(table.schema())
                .copy(
                    Map.of(
                        "key",
                        (long) key,
                        "version",
                        1L,
                        "body",
                        iceberg(bodies.get(key)),
                        "all",
                        Arrays.asList(iceberg("" + key), null))));
      }
    }
    table.newAppend().appendFile(writer.toDataFile()).commit();
    try (var file = table.io().newInputFile(writer.toDataFile().location()).newStream()) {
      assertThat(new String(file.readAllBytes(), UTF_8)).contains("typed_value");
    }
  }

  private static List<String> rows(Rig rig) {
    return TestTables.rows(rig.table()).stream()
        .map(
            row ->
                "%s@%s %s %s"
                    .formatted(
                        row.get(0),
                        row.get(1),
                        text(row.get(2)),
                        ((List<?>) row.get(3)).stream().map(StoredVariantsTest::text).toList()))
        .toList();
  }

  private static String text(Object variant) {
    return variant == null ? "null" : CanonicalVariant.text((Variant) variant).replace('"', '\'');
  }

  private static BinaryVariant flink(String json) throws IOException {
    return BinaryVariantInternalBuilder.parseJson(json.replace('\'', '"'), false);
  }

  private static Variant iceberg(String json) throws IOException {
    return VariantValues.toIceberg(flink(json));
  }
}
