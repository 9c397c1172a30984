package io.tidewater.sinks.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TableChanges;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.read.OrderedScan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Works on rows that are together larger than the heap, in a JVM of its own. */
@Tag("slow")
class LargeRowsTest {
  private static final int ROWS = 90;
  private static final int ROW_CHARS = 1 << 20;
  private static final long SUBJECT = 7;

  @Test
  void areWrittenCompactedSortedErasedAndCompared(@TempDir Path root) throws Exception {
    Path log = root.resolve("log");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx80m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                LargeRowsTest.class.getName(),
                root.resolve("tables").toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(child.waitFor(3, TimeUnit.MINUTES)).isTrue();
      assertThat(child.exitValue()).as(Files.readString(log)).isZero();
    } finally {
      child.destroyForcibly();
    }
  }

  public static void main(String[] arguments) throws IOException {
    Path root = Path.of(arguments[0]);
    Path scratch = root.resolve("scratch");
    try (Warehouse warehouse = new Warehouse(root, 2, PartitionSpec.unpartitioned())) {
      write(root);
      int written = warehouse.files().size();

      warehouse.tidy(Chore.COMPACT);
      assertThat(warehouse.files()).hasSizeLessThan(written);
      warehouse.table().replaceSortOrder().desc("key").commit();
      Erasure erasure =
          new Erasure(
              warehouse.catalog, Warehouse.NAME, 1, List.of(SUBJECT), Warehouse.SECRET, scratch);
      assertThat(erasure.remove(erasure.ban()).rows()).isOne();

      List<Long> expected =
          LongStream.range(0, ROWS).filter(key -> key != SUBJECT).boxed().toList();
      List<Long> scanned = new ArrayList<>();
      OrderedScan.of(warehouse.table(), row -> scanned.add(checkedKey(row)));
      assertThat(scanned).containsExactlyInAnyOrderElementsOf(expected);
      List<Long> sorted = new ArrayList<>();
      new TableChanges(warehouse.table(), List.of("key"), scratch)
          .between(
              null,
              warehouse.table().currentSnapshot(),
              change -> sorted.add(checkedKey(change.after())));
      assertThat(sorted).isEqualTo(expected);
      assertThat(scratch).isDirectoryNotContaining("glob:**/sort-*");
    }
  }

  /** Half of the rows come in one commit, and the others in small ones. */
  private static void write(Path root) throws IOException {
    try (DirectSink sink =
        TableSink.builder(Warehouse.local(root), Warehouse.NAME)
            .key("key")
            .orderBy("version")
            .indexDirectory(root)
            .build()
            .openDirect()) {
      for (long i = 1; i <= ROWS; i++) {
        long key = i * 37 % ROWS;
        sink.write(new Change.Upsert(GenericRowData.of(key, 1L, StringData.fromString(note(key)))));
        if (i >= ROWS / 2 && i % 5 == 0) {
          sink.commit();
        }
      }
    }
  }

  private static long checkedKey(Record row) {
    long key = (Long) row.get(0);
    assertThat(note(key).equals(row.get(2))).as("the note of %d", key).isTrue();
    return key;
  }

  /** Two in three compress well, so that neither size alone is a guide. */
  private static String note(long key) {
    if (key % 3 > 0) {
      return key + "x".repeat(ROW_CHARS);
    }
    byte[] noise = new byte[ROW_CHARS / 4 * 3];
    new Random(key).nextBytes(noise);
    return Base64.getEncoder().encodeToString(noise);
  }
}
