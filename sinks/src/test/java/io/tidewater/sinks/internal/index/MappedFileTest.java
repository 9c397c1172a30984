package io.tidewater.sinks.internal.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class MappedFileTest {
  private static final IndexFiles IN_A_POD =
      IndexFiles.in(Map.of("TIDEWATER_INDEX_FILES", "named"));

  @TempDir Path directory;

  @Test
  void inAPodAWalkOfTheFolderCountsTheFilesThatAreInUse() throws IOException {
    try (MappedFile one = new MappedFile(directory, 12, IN_A_POD)) {
      one.growTo(8192);
      try (MappedFile other = new MappedFile(directory, 12, IN_A_POD)) {
        other.growTo(4096);
        assertThat(bytesInFolder()).isEqualTo(8192 + 4096);
      }
      assertThat(bytesInFolder()).isEqualTo(8192);
    }
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void whatAKilledProcessLeftIsDeletedAndNothingElse() throws IOException {
    Path left = Files.writeString(directory.resolve("tidewater-1772445600000-7.index"), "keys");
    Path foreign = Files.writeString(directory.resolve("search.index"), "other");

    new MappedFile(directory, 12, IN_A_POD).close();

    assertThat(left).doesNotExist();
    assertThat(foreign).exists();
  }

  @Test
  @Timeout(30)
  void aFileThatAFailedTaskNeverClosedGoesOnceItIsCollected() throws Exception {
    new MappedFile(directory, 12, IN_A_POD).growTo(4096);

    while (bytesInFolder() > 0) {
      System.gc();
      Thread.sleep(10);
    }
    assertThat(directory).isEmptyDirectory();
  }

  private long bytesInFolder() throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }
}
