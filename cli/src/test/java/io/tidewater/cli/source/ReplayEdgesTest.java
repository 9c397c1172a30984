package io.tidewater.cli.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ReplayEdgesTest extends SourceCase {
  private static final String WITH_UNKNOWN_FIELD =
      "{\"id\": \"a\", \"revision\": 1, \"at\": \"2020-03-02T09:30:00Z\", \"gift\": true}";

  @Test
  void rowsThatAnotherEngineWroteAreLeftAlone() throws IOException {
    createPipeline(1);
    pipeline.appending();
    sendADeadLetterAndMend();
    appendRowsWithoutCoordinates("x", "y");

    pipeline.command("replay", "--until-caught-up").exits(0);

    assertThat(orders()).containsExactlyInAnyOrder("a:1", "x:null", "y:null");
  }

  @Test
  void drainClosesAWindowThatHasOnlyReplayedEvents() {
    createPipeline(1);
    pipeline
        .appending()
        .with("job", "rollup")
        .with("rollup", "{window: {tumbling: 1h}, aggregates: {n: count()}}");
    sendADeadLetterAndMend();

    pipeline.command("replay", "--until-caught-up").exits(0);
    assertThat(pipeline.rows()).as("while the window is open").isEmpty();
    pipeline.catchUp("--drain");
    pipeline.command("repair", "--until-caught-up").exits(0);

    assertThat(pipeline.rows()).singleElement().matches(row -> row.required("n").asInt() == 1);
    pipeline.command("wait", "--until", minute(60), "--timeout", "0s").exits(0);
  }

  private void sendADeadLetterAndMend() {
    pipeline.with("unknown-fields", "reject").send(0, WITH_UNKNOWN_FIELD);
    pipeline.catchUp();
    assertThat(pipeline.count("dead")).isEqualTo(1);
    pipeline.with("unknown-fields", "ignore");
  }

  private void appendRowsWithoutCoordinates(String... ids) throws IOException {
    Table table = pipeline.catalog().loadTable(TestPipeline.TABLE);
    var file =
        OutputFileFactory.builderFor(table, 0, 0)
            .format(FileFormat.PARQUET)
            .build()
            .newOutputFile();
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table).build().newDataWriter(file, table.spec(), null);
    try (writer) {
      for (String id : ids) {
        writer.write(GenericRecord.create(table.schema()).copy("id", id));
      }
    }
    table.newAppend().appendFile(writer.toDataFile()).commit();
  }
}
