package io.tidewater.sinks.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.apache.iceberg.io.OutputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalFileIOTest {
  @TempDir Path root;

  @Test
  void smallAndLargeWritesArriveInOrderAndAreCounted() throws IOException {
    String large = "b".repeat(100_000);
    try (LocalFileIO io = new LocalFileIO()) {
      var out = io.newOutputFile(root + "/file").create();
      out.write('a');
      out.write(large.getBytes(StandardCharsets.UTF_8));
      out.write('c');
      assertThat(out.getPos()).isEqualTo(100_002);
      out.close();

      assertThat(root.resolve("file")).hasContent("a" + large + "c");
      assertThatIOException().isThrownBy(() -> out.write('d'));
    }
  }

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
