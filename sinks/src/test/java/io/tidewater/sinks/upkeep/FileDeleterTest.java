package io.tidewater.sinks.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.catalog.LocalFileIO;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileDeleterTest {
  @Test
  void oneThatIsRefusedIsNotCountedAndStopsNoOther(@TempDir Path root) throws IOException {
    Path refused = Files.createDirectories(root.resolve("full/inside")).getParent();
    Path file = Files.createFile(root.resolve("file"));

    try (var io = new LocalFileIO()) {
      assertThat(FileDeleter.attempt(io, List.of(refused.toString(), file.toString()))).isOne();
    }
    assertThat(file).doesNotExist();
  }
}
