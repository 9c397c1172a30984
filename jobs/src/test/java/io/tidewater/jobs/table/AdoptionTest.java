package io.tidewater.jobs.table;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.entry;

import io.tidewater.jobs.table.columns.RowColumns;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

class AdoptionTest extends CatalogFixture {
  private static final Type INT = Types.IntegerType.get();
  private static final NestedField ID = optional(1, "id", INT);
  private static final NestedField AT = optional(2, "at", Types.TimestampType.withZone());
  private static final String COLUMNS = "columns: {id: int, at: timestamptz}";

  @Test
  void adoptsByNameAndAddsWhatIsMissing() {
    create(
        2,
        optional(
            3,
            "s",
            Types.StructType.of(
                optional(4, "more", INT), optional(5, "b", INT), optional(6, "a", INT))),
        optional(7, "note", INT),
        AT.asRequired(),
        ID,
        optional(8, "_kafka_epoch", INT));
    String[] file = {
      "columns: {id: int, at: timestamptz, s: struct<a:int,b:int>}",
      "table: {name: shop.orders, partition-by: id, sort-by: at, format-version: 3, properties: {team: x}}"
    };
    TableSetup setup = plan(file);

    assertThat(setup.differences()).isEmpty();
    assertThat(setup.changes())
        .hasSize(8)
        .contains(
            "add column _extra (string)",
            "set table property team",
            "set table property tidewater.key");
    assertThat(setup.notes())
        .containsExactly(
            "the table stays format 2, though the file has it format 3",
            "the table stays unpartitioned, though the file has it partitioned by id",
            "the table stays unsorted, though the file has it sorted by at");

    Table table = setup.apply();

    assertThat(table.schema().findType("_kafka_offset")).isEqualTo(Types.LongType.get());
    assertThat(table.properties()).contains(entry("team", "x"), entry("tidewater.key", "id"));
    assertThat(RowColumns.of(pipeline(file), table).shape().required()).containsExactly("at");
    assertThat(plan(file).changes()).isEmpty();
    assertThat(plan(file).notes()).isEqualTo(setup.notes());
  }

  @Test
  void listsEveryDifferenceAndChangesNothing() {
    Table table =
        create(
            1,
            optional(1, "id", Types.StringType.get()),
            required(2, "At", AT.type()),
            required(3, "must", INT),
            optional(4, "l", Types.ListType.ofRequired(5, INT)),
            optional(
                6,
                "m",
                Types.MapType.ofRequired(
                    7, 8, INT, Types.StructType.of(required(9, "a", INT), required(10, "z", INT)))),
            optional(11, "_kafka_offset", INT),
            required(12, "_extra", Types.StringType.get()),
            optional(13, "region", INT));
    table.updateSpec().addField("region").commit();
    TableSetup setup =
        plan(
            "columns: {id: int, at: timestamptz, l: list<int>, m: 'map<int,struct<a:int,b:int>>'}");

    assertThat(setup.differences())
        .containsExactly(
            "the table has format version 1; Tidewater writes 2 and 3",
            "column id is string in the table, but int in the pipeline",
            "the table has no column at (it has At)",
            "the table has no column m.value.b",
            "the table requires column m.value.z, which the file lacks",
            "column _kafka_offset is int in the table, but long in the pipeline",
            "the table requires column must, which the file lacks",
            "column _extra is required in the table, but is often null",
            "the table is partitioned by column region, which the file lacks");
    assertThat(setup.changes()).isEmpty();
    assertThat(catchThrowableOfType(TableMismatchException.class, setup::apply).differences())
        .isEqualTo(setup.differences());
    assertThat(catalog().loadTable(ORDERS).schema().asStruct())
        .isEqualTo(table.schema().asStruct());
  }

  @Test
  void aChangedFileEvolvesItsOwnTable() {
    plan(
            "columns: {id: int, at: timestamptz, n: long, s: 'struct<a:float>', gone: int}",
            "table: {name: shop.orders, partition-by: id, format-version: 2}")
        .apply();
    String[] file = {
      "columns: {id: long, at: timestamptz, n: int, s: 'struct<a:double,b:int>', more: timestamp_ns}",
      "table: {name: shop.orders, partition-by: ['day(at)'], sort-by: more desc, format-version: 3}"
    };

    assertThat(plan(file).changes())
        .containsExactly(
            "add column s.b (int)",
            "add column more (timestamp_ns)",
            "widen column id to long",
            "widen column s.a to double",
            "make the table format 3",
            "make the table partitioned by day(at)",
            "make the table sorted by more desc");
    Table table = plan(file).apply();

    assertThat(plan(file).changes()).isEmpty();
    assertThat(plan(file).notes()).isEmpty();
    assertThat(table.schema().findType("gone")).isEqualTo(INT);
    assertThat(RowColumns.of(pipeline(file), table).schema().findType("n"))
        .isEqualTo(Types.LongType.get());
    assertThat(
            plan("columns: {id: long, at: timestamptz, n: string, s: 'list<int>'}").differences())
        .containsExactly(
            "column n is long in the table, but string in the pipeline",
            "column s is struct in the table, but list in the pipeline");
  }

  @Test
  void aKeyCannotBecomeAToken() {
    plan().apply();

    assertThat(plan("privacy: {tokenize: id}").differences())
        .singleElement()
        .asString()
        .contains("tokenised keys", "[id]");
  }

  @Test
  void whatAnotherEngineChangedIsNotChangedBack() {
    Table table = plan(COLUMNS).apply();
    table
        .updateSchema()
        .renameColumn("id", "number")
        .renameColumn("at", "id")
        .addColumn("region", INT)
        .commit();
    table.updateSpec().addField("region").commit();

    assertThat(plan(COLUMNS).differences()).isEmpty();
    assertThat(plan(COLUMNS).changes()).isEmpty();
    assertThat(plan(COLUMNS).notes())
        .singleElement()
        .asString()
        .contains("stays partitioned by region");
    assertThat(plan("columns: {id: int, at: timestamptz, number: int}").differences())
        .singleElement()
        .asString()
        .contains("renamed", "tidewater.field-names");
  }

  @Test
  void aKeyCanBeGainedButNotChangedOrLost() {
    assertThat(plan("job: ingest", "upsert:").apply().properties())
        .doesNotContainKeys("tidewater.key", "tidewater.order-by");
    assertThat(plan().apply().properties()).containsEntry("tidewater.key", "id");

    assertThat(plan("upsert: {key: revision, order-by: price}").differences())
        .containsExactly(
            "the table is keyed by [id], but the pipeline by [revision]; undo that change, or choose a new table.name",
            "the table is ordered by [at], but the pipeline by [price]; undo that change, or choose a new table.name");
    assertThat(plan("job: ingest", "upsert:").differences())
        .containsExactly(
            "the table is keyed by [id], but the pipeline has no key; undo that change, or choose a new table.name");
  }

  @Test
  void anAdoptionThatWasOvertakenChangesNothing() {
    create(3, ID, AT);
    Adoption overtaken =
        new Adoption(
            WantedTable.ofRows(pipeline(COLUMNS, "upsert: {key: at}")),
            catalog().loadTable(ORDERS));
    plan(COLUMNS).apply();

    assertThatThrownBy(overtaken::commit).isInstanceOf(CommitFailedException.class);
    assertThat(catalog().loadTable(ORDERS).properties()).containsEntry("tidewater.key", "id");
  }

  @Test
  void identifierFieldsMustBeTheKey() {
    create(3, ID, AT.asRequired()).updateSchema().setIdentifierFields("at").commit();

    assertThat(plan(COLUMNS).differences())
        .containsExactly("the table's identifier fields are [at], but the key is [id]");
    assertThat(plan(COLUMNS, "upsert: {key: at}").differences()).isEmpty();
  }

  @Test
  void onlyLiveEqualityDeletesStandInTheWay() {
    Table table = create(2, ID, AT);
    DeleteFile equality = deletes("equality").ofEqualityDeletes(1).build();
    table
        .newRowDelta()
        .addDeletes(equality)
        .addDeletes(deletes("position").ofPositionDeletes().build())
        .commit();

    assertThat(plan(COLUMNS).differences()).singleElement().asString().contains("equality deletes");

    table.newRewrite().deleteFile(equality).commit();

    assertThat(plan(COLUMNS).differences()).isEmpty();
  }

  private FileMetadata.Builder deletes(String name) {
    return FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
        .withPath(home.resolve(name + ".parquet").toString())
        .withFileSizeInBytes(1)
        .withRecordCount(1);
  }

  private Table create(int formatVersion, NestedField... columns) {
    return catalog()
        .buildTable(ORDERS, new Schema(columns))
        .withProperty("format-version", String.valueOf(formatVersion))
        .create();
  }
}
