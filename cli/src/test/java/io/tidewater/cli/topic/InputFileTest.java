package io.tidewater.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.home.Home;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputFileTest {
  private static final int RECORDS = RecordSplitter.MAX_RECORD_BYTES / 150;

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"lines", "array", "gzip", "pipe"})
  void aFileThatIsLargerThanTheLookAheadIsReadTwice(String form) throws IOException {
    List<String> records = Collections.nCopies(RECORDS, "{\"note\": \"" + "x".repeat(200) + "\"}");
    byte[] text =
        (form.equals("array") ? records.toString() : String.join("\n", records)).getBytes(UTF_8);
    Path path = directory.resolve("records");
    try (OutputStream file = Files.newOutputStream(path);
        OutputStream out = form.equals("gzip") ? new GZIPOutputStream(file) : file) {
      out.write(text);
    }
    var input =
        new RecordInput(
            form.equals("pipe") ? Path.of("-") : path,
            new ByteArrayInputStream(text),
            LineFormat.VALUE);
    var count = new AtomicInteger();

    try (InputFile file = InputFile.check(input, Home.open(directory.resolve("home")))) {
      file.forEach((message, line) -> count.incrementAndGet());
    }

    assertThat(count).hasValue(RECORDS);
  }
}
