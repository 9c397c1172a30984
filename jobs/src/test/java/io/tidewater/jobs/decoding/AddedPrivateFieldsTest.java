package io.tidewater.jobs.decoding;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A column that a record adds was not there when the pipeline file was checked. */
class AddedPrivateFieldsTest {
  @TempDir Path directory;

  @Test
  void aNewStringDoesNotBringADroppedFieldWithIt() throws IOException {
    var decoding =
        new Decoding(
            directory,
            "json",
            "columns: {id: long}",
            "event-time: {column: _kafka_timestamp}",
            "unknown-fields: add",
            "privacy: {drop: [more.email]}");

    assertThat(decoding.row("{'id':1,'more':'plain'}")).isEqualTo("id=1 more=plain");
    for (String text : List.of("{\\'email\\':\\'hunter2\\'}", "{email: hunter2}")) {
      assertThat(decoding.reason("{'id':1,'more':'" + text + "'}"))
          .startsWith("more: as a string, it would hold a private field")
          .doesNotContain("hunter2");
    }
    // That is what a side topic keeps of it.
    assertThat(decoding.row("{'id':1,'more':'{}'}")).isEqualTo("id=1 more={}");
  }
}
