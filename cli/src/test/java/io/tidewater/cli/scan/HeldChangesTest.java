package io.tidewater.cli.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.terminal.Terminal;
import io.tidewater.cli.testing.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeldChangesTest {
  @Test
  void aRestartPrintsWhatItsCheckpointHadAndDropsTheRest(@TempDir Path directory)
      throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ChangeLine line =
        new ChangeLine(
            Types.StructType.of(NestedField.required(1, "id", Types.LongType.get())),
            List.of("id"));
    try (HeldChanges held = new HeldChanges(line, directory, new Terminal(out, out))) {
      for (long id = 1; id <= 2; id++) {
        held.add(GenericRowData.of(id));
        held.seal(id);
      }
      held.add(GenericRowData.of(3L));
      assertThat(out.size()).isZero();

      held.restartFrom(1);
      held.add(GenericRowData.of(4L));
      held.seal(3);
      held.printUpTo(3);
    }
    assertThat(out.toString(UTF_8).lines().map(each -> Json.parse(each).at("/key/id").asInt()))
        .containsExactly(1, 4);
  }
}
