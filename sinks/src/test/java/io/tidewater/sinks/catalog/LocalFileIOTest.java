package io.tidewater.sinks.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.io.OutputFile;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalFileIOTest {
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(strings = {"", "file:", "file://", "file://localhost"})
  void aFileKeepsTheSpellingOfItsLocation(String scheme) throws IOException {
    String location = scheme + root + "//table/file";
    try (LocalFileIO io = new LocalFileIO()) {
      OutputFile file = io.newOutputFile(location);
      assertThat(file.location()).isEqualTo(location);
      file.create().close();

      assertThat(root.resolve("table/file")).exists();
      assertThat(file.toInputFile().location()).isEqualTo(location);
      assertThat(io.newInputFile(location).location()).isEqualTo(location);
      assertThat(io.newInputFile(location).exists()).isTrue();
    }
  }
}
