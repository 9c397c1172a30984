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
  void aSmallFileTakesLittleDiskAndKeepsItsBytesAsItGrows() throws IOException {
    int chunk = 1 << 20;
    try (MappedFile file = new MappedFile(directory, 20, IN_A_POD)) {
      file.growTo(100);
      assertThat(bytesInFolder()).isEqualTo(64 << 10);

      for (int at = 0; at < 2 * chunk; at += 4096) {
        file.growTo(at + Long.BYTES);
        assertThat(file.chunk(at).getLong(file.offset(at))).isZero();
        file.chunk(at).putLong(file.offset(at), at + 1);
      }

      assertThat(bytesInFolder()).isEqualTo(2L * chunk);
      for (int at = 0; at < 2 * chunk; at += 4096) {
        assertThat(file.chunk(at).getLong(file.offset(at))).isEqualTo(at + 1);
      }
    }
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
