package io.tidewater.cli.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.rollup.CrashingCatalog;
import io.tidewater.cli.rollup.CrashingCatalog.Moment;
import io.tidewater.cli.testing.BackgroundCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.FileUtils;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Upkeep takes nothing from a stopped job that it needs to go on. */
@Tag("slow")
class ResumeAfterUpkeepTest extends MaintainCase {

  @Test
  void oneSnapshotIsEnoughWithoutFlinksState() throws IOException {
    pipeline.with("maintenance", "{keep-snapshots: 1ms}");
    writeSmallFiles();
    maintainOnce();
    assertThat(pipeline.table().snapshots()).hasSize(1);
    FileUtils.deleteDirectory(pipeline.cli().home().resolve("checkpoints").toFile());

    // Both lose: one to a tombstone, and one to a row that has moved.
    send("gone", 1, "put");
    send("m", 2, "put");
    put("z", 4);
    pipeline.catchUp();

    assertComplete();
  }

  @Test
  void aCommitThatHasBeenPendingForAMonthKeepsItsFiles() throws IOException {
    CrashingCatalog.Switches switches = CrashingCatalog.install(pipeline);
    writeSmallFiles();
    List<Path> committed = warehouseFiles();
    put("pending", 4);
    put("m", 4);
    delete("z", 4);
    switches.arm("orders", Moment.BEFORE_COMMIT, false);
    try (BackgroundCommand run = pipeline.start()) {
      run.outcome().exits(1);
    }
    assertThat(switches.reset("orders", Moment.BEFORE_COMMIT)).isTrue();
    Path data = Path.of(pipeline.table().location(), "data");
    List<Path> pending =
        warehouseFiles().stream()
            .filter(file -> file.startsWith(data) && !committed.contains(file))
            .filter(file -> file.getFileName().toString().startsWith("tw1-"))
            .toList();
    Path stray = Files.writeString(data.resolve("stray.parquet"), "left behind");
    for (Path file : warehouseFiles()) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(30))));
    }
    Path young = Files.writeString(data.resolve("young.parquet"), "being written");

    assertThat(maintainOnce().out()).contains("rewrote", "orphan");

    assertThat(stray).doesNotExist();
    assertThat(young).exists();
    assertThat(pending).isNotEmpty().allMatch(Files::exists);
    send("z", 3, "put");
    pipeline.catchUp();
    assertComplete();
    assertThat(liveFiles())
        .as("the checkpoint's own files were committed")
        .containsAnyElementsOf(pending);
  }

  private List<Path> liveFiles() throws IOException {
    List<Path> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = pipeline.table().newScan().planFiles()) {
      tasks.forEach(task -> files.add(Path.of(task.file().location())));
    }
    return files;
  }
}
