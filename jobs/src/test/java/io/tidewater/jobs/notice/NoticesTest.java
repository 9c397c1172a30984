package io.tidewater.jobs.notice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A field {@code a} may be null, {@code a!} may not, and {@code a=} has a default. */
class NoticesTest {
  private static final String UPSERT = "job: upsert\nupsert: {key: id}\n";

  @TempDir Path directory;

  private Pipeline pipeline;
  private Table table;
  private int looks;
  private long offset;

  @Test
  void onlyAColumnThatOlderRowsWouldHaveAValueInIsNoticed() throws IOException {
    Decoder reader = start(UPSERT);

    read(reader, 0, 1, "a");
    read(reader, 0, 2, "a plain");
    assertThat(notices()).isEmpty();

    read(reader, 0, 3, "a plain level= needed!");
    assertThat(notices()).containsExactly("level ADDED", "needed ADDED");
  }

  @Test
  void aChangeIsFoundWhicheverReaderMeetsItsSidesFirst() throws IOException {
    read(start(UPSERT), 1, 5, "a level=");
    read(reader(), 0, 1, "a");
    read(reader(), 2, 7, "a level=");

    assertThat(notices()).containsExactly("level ADDED");
  }

  @Test
  void aRenameIsNoticedOnBothColumnsUntilTheOldOneIsDropped() throws IOException {
    Decoder reader = start(UPSERT);
    read(reader, 0, 1, "dept");
    read(reader, 0, 2, "team");
    assertThat(notices()).containsExactly("dept REMOVED", "team ADDED");
    assertThat(Notices.of(pipeline, table).get(0).problem()).contains("renamed to team");

    table.updateSchema().deleteColumn("dept").commit();

    assertThat(notices()).containsExactly("team ADDED");
  }

  @Test
  void aRenameThatTheTableFollowedIsNotNoticed() throws IOException {
    read(start(UPSERT), 0, 1, "dept");
    table.updateSchema().renameColumn("dept", "team").commit();
    read(reader(), 0, 2, "team");

    assertThat(notices()).isEmpty();
  }

  @Test
  void aColumnThatComesBackStillHasItsOldValues() throws IOException {
    Decoder reader = start(UPSERT);
    read(reader, 0, 1, "a b");
    read(reader, 0, 2, "a");
    read(reader, 0, 3, "a b");

    assertThat(notices()).containsExactly("b ADDED");
  }

  @Test
  void clearingLastsOverARestartAndUntilTheNextChange() throws IOException {
    Decoder reader = start(UPSERT);
    read(reader, 0, 1, "a");
    read(reader, 0, 2, "a level=");

    FieldHistory.clear(table);
    reader = reader();
    read(reader, 0, 3, "a level=");
    assertThat(notices()).isEmpty();

    read(reader, 0, 4, "level=");
    assertThat(notices()).containsExactly("a REMOVED");
  }

  @Test
  void aTableOfChangesNeedsNoDefaults() throws IOException {
    Decoder reader = start("job: ingest\n");
    read(reader, 0, 1, "a");
    read(reader, 0, 2, "a level=");

    assertThat(notices()).isEmpty();
  }

  @Test
  void changesWithoutASchemaShowTheirColumnsToo() throws IOException {
    Decoder reader = start(UPSERT + "columns: {id: int, unit: {type: string, from: dept}}\n");
    decode(reader, 0, change(1, "'id':1,'dept':'a\\',:{','more':{'x':[1,2]}"));
    decode(reader, 0, change(2, "'id':1,'dept':null,'more':{'y':1}"));
    assertThat(notices()).isEmpty();

    decode(reader, 0, change(3, "'id':1,'team':null,'more':{'y':1}"));

    assertThat(notices()).containsExactly("unit REMOVED");
  }

  @Test
  void producersThatTakeTurnsSoonCostNoCallToTheCatalog() throws IOException {
    Decoder reader = start(UPSERT);
    int settled = 0;
    for (int time = 1; time <= 40; time++) {
      read(reader, 0, time, time % 2 == 0 ? "a" : "b");
      settled = time == 10 ? looks : settled;
    }

    assertThat(looks).isEqualTo(settled);
  }

  @Test
  void manyHarmlessChangesPushNoNoticeOut() throws IOException {
    Decoder reader = start(UPSERT);
    read(reader, 0, 1, "a");
    String fields = "a level=";
    for (int time = 2; time < 60; time++) {
      read(reader, 0, time, fields);
      fields += " c" + time;
    }

    assertThat(notices()).containsExactly("level ADDED");
    assertThat(table.properties().keySet())
        .filteredOn(name -> name.startsWith("tidewater.source-fields."))
        .hasSize(50);
  }

  @Test
  void theStoredFormIsRead() throws IOException {
    start(UPSERT + "columns: {id: int, 'a b': int}\n");
    table
        .updateProperties()
        .set("tidewater.source-fields.v1.x", "t;1;1;0;table;id")
        .set("tidewater.source-fields.v1.y", "t;2;2;1;table;a+b,c?,id")
        .set("tidewater.source-fields.v1.z", "t;3;3;2;table;%")
        .commit();

    assertThat(notices()).containsExactly("a b ADDED");
  }

  private Decoder start(String options) throws IOException {
    String text =
        "name: t\nsource: {topics: [t], format: debezium-json}\ntable: {name: d.t}\n" + options;
    PipelineFile file =
        PipelineFile.read(Files.writeString(directory.resolve("t.yaml"), text), Map.of());
    pipeline =
        (options.contains("columns")
                ? file
                : file.withColumns(List.of(Column.of("id", Simple.INT))))
            .pipeline();
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("test", Map.of());
    TableSetup.plan(pipeline, catalog).apply();
    table = catalog.loadTable(TableIdentifier.of("d", "t"));
    return reader();
  }

  private Decoder reader() {
    TableAccess access =
        new TableAccess() {
          @Override
          public <T> T with(Function<Table, T> work) {
            looks++;
            table.refresh();
            return work.apply(table);
          }
        };
    return PipelineFormats.of(pipeline, table, access).live().newDecoder();
  }

  private void read(Decoder reader, int partition, int time, String fields) {
    List<String> all = List.of(("id! " + fields).split(" ", -1));
    String row =
        all.stream()
            .map(
                field ->
                    "{'type':'int32','field':'%s','optional':%s%s}"
                        .formatted(
                            name(field),
                            !field.endsWith("!"),
                            field.endsWith("=") ? ",'default':1" : ""))
            .collect(joining(","));
    String schema =
        Stream.of(
                "{'type':'struct','field':'after','fields':[" + row + "]}",
                "{'type':'struct','field':'source','fields':[]}",
                "{'type':'string','field':'op'}")
            .collect(joining(",", "{'type':'struct','fields':[", "]}"));
    String values = all.stream().map(field -> "'" + name(field) + "':1").collect(joining(","));
    decode(reader, partition, "{'schema':%s,'payload':%s}".formatted(schema, change(time, values)));
  }

  private static String name(String field) {
    return field.replaceAll("[!=]", "");
  }

  private static String change(int time, String values) {
    return "{'op':'c','after':{%s},'source':{'connector':'postgresql','lsn':%d,'ts_ms':%d}}"
        .formatted(values, time, 1772445600000L + time);
  }

  private void decode(Decoder reader, int partition, String value) {
    byte[] bytes = value.replace('\'', '"').getBytes(UTF_8);
    assertThat(reader.decode(new KafkaRecord("t", partition, offset++, 0, -1, null, bytes)))
        .isInstanceOf(Decoded.Row.class);
  }

  private List<String> notices() {
    return Notices.of(pipeline, table).stream()
        .map(notice -> notice.column() + " " + notice.change())
        .toList();
  }
}
