package io.tidewater.cli.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.Pipelines;
import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.Variants;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScanTest {
  @TempDir Path directory;
  private Path home;

  private record Case(Type type, Object value, String json) {
    Case(String type, Object value, String json) {
      this(Types.fromTypeName(type), value, json.replace('\'', '"'));
    }
  }

  @BeforeEach
  void chooseAnAwkwardHome() {
    home = directory.resolve("a b?c=d#e%20f%d${x},g");
  }

  @Test
  void aMissingTableIsAClearFailure() throws IOException {
    assertThat(scan().exits(1).err()).contains("shop.orders does not exist yet");
    assertThat(home.resolve("catalog.db")).isNotEmptyFile();
    assertThat(home.resolve("broker")).doesNotExist();
  }

  @Test
  void printsEveryTypeWithDeletesApplied() throws IOException {
    List<Case> cases = cases();
    List<Types.NestedField> columns = new ArrayList<>();
    for (Case each : cases) {
      columns.add(Types.NestedField.optional(columns.size(), "c" + columns.size(), each.type()));
    }
    Record full = GenericRecord.create(new Schema(columns));
    Record empty = full.copy();
    columns.forEach(column -> full.setField(column.name(), cases.get(column.fieldId()).value()));

    writeAllButTheFirst(new Schema(columns), List.of(full, full, empty));

    assertThat(scan().exits(0).lines())
        .containsExactly(
            columns.stream()
                .map(column -> '"' + column.name() + "\":" + cases.get(column.fieldId()).json())
                .collect(Collectors.joining(",", "{", "}")),
            columns.stream()
                .map(column -> '"' + column.name() + "\":null")
                .collect(Collectors.joining(",", "{", "}")));
  }

  private static List<Case> cases() {
    var point = Types.StructType.of(Types.NestedField.optional(100, "x", Types.DateType.get()));
    var names = Variants.metadata("on");
    var variant = Variants.object(names);
    var dates = Variants.array();
    dates.add(Variants.ofIsoDate("2026-03-02"));
    dates.add(Variants.ofNull());
    variant.put("on", dates);
    var uuid = "00112233-4455-6677-8899-aabbccddeeff";
    return List.of(
        new Case("boolean", true, "true"),
        new Case("int", -1, "-1"),
        new Case("long", Long.MAX_VALUE, "9223372036854775807"),
        new Case("float", 0.1f, "0.1"),
        new Case("float", Float.NaN, "'NaN'"),
        new Case("double", Double.NEGATIVE_INFINITY, "'-Infinity'"),
        new Case("decimal(38,10)", new BigDecimal("0.0000000010"), "0.0000000010"),
        new Case("string", "é🌊\n", "'é🌊\\n'"),
        new Case("uuid", UUID.fromString(uuid), "'" + uuid + "'"),
        new Case("binary", ByteBuffer.wrap(new byte[] {-1}), "'/w=='"),
        new Case("fixed[2]", new byte[] {0, 1}, "'AAE='"),
        new Case("date", LocalDate.of(1969, 12, 31), "'1969-12-31'"),
        new Case("time", LocalTime.of(9, 30), "'09:30:00'"),
        new Case("timestamp", LocalDateTime.of(2026, 3, 2, 0, 0), "'2026-03-02T00:00:00'"),
        new Case(
            "timestamptz",
            OffsetDateTime.parse("2026-03-02T10:00+01:00"),
            "'2026-03-02T09:00:00Z'"),
        new Case(
            "timestamptz_ns",
            OffsetDateTime.parse("2026-03-02T10:00:00.000000001Z"),
            "'2026-03-02T10:00:00.000000001Z'"),
        new Case("unknown", null, "null"),
        new Case("variant", Variant.of(names, variant), "{'on':['2026-03-02',null]}"),
        new Case(
            Types.ListType.ofOptional(101, point),
            Arrays.asList(GenericRecord.create(point).copy("x", LocalDate.EPOCH), null),
            "[{\"x\":\"1970-01-01\"},null]"),
        new Case(
            Types.MapType.ofOptional(102, 103, Types.IntegerType.get(), Types.DoubleType.get()),
            Map.of(7, 1.5),
            "{\"7\":1.5}"));
  }

  private void writeAllButTheFirst(Schema schema, List<Record> rows) throws IOException {
    try (var open = Catalogs.open(Home.open(home).catalog())) {
      Table table =
          open.catalog()
              .createTable(
                  TableIdentifier.of("shop", "orders"),
                  schema,
                  PartitionSpec.unpartitioned(),
                  Map.of("format-version", "3"));
      DataWriter<Record> writer =
          Parquet.writeData(table.io().newOutputFile(table.location() + "/rows.parquet"))
              .forTable(table)
              .createWriterFunc(GenericParquetWriter::create)
              .build();
      try (writer) {
        writer.write(rows);
      }
      DataFile file = writer.toDataFile();
      table.newAppend().appendFile(file).commit();
      var deletes =
          new BaseDVFileWriter(
              OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build(),
              location -> null);
      try (deletes) {
        deletes.delete(file.location(), 0, table.spec(), null);
      }
      table.newRowDelta().addDeletes(deletes.result().deleteFiles().get(0)).commit();
    }
  }

  private Outcome scan() throws IOException {
    return new Cli(home).run("scan", Pipelines.ingest(directory, "orders", ""));
  }
}
