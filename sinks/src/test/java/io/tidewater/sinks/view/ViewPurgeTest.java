package io.tidewater.sinks.view;

import static io.tidewater.sinks.view.HandWrittenView.PEOPLE;
import static io.tidewater.sinks.view.HandWrittenView.VIEW;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.erasure.ErasureCounts;
import io.tidewater.sinks.upkeep.ViewPurge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class ViewPurgeTest {
  private static final String SUBJECT = "Zoe Quist";
  private static final String HOME = "Quistholm";

  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void maintenanceLeavesNothingOfDeletedRowsOnceAnErasureIsPassed(int format) throws IOException {
    try (var view = new HandWrittenView(root, format)) {
      view.rebuild(PEOPLE);
      view.step(SUBJECT + "@" + HOME, "ann@oslo", "bo@oslo");
      view.step(SUBJECT + "@oslo", "cy@oslo");
      // What a dead writer and a failed commit leave behind.
      for (Path file : view.filesWith(SUBJECT)) {
        String name = file.getFileName().toString();
        Files.copy(
            file,
            file.resolveSibling(
                name.endsWith(".avro")
                    ? "x" + name
                    : name.replaceFirst("live-\\w+", "live-000000001dead")));
      }
      view.erase(SUBJECT);
      assertThat(view.purge().hasPassed(view.awaited())).isFalse();
      assertThat(view.maintain()).isEmpty();

      view.step("-" + SUBJECT + "@oslo");
      assertThat(view.purge().hasPassed(view.awaited())).isTrue();
      assertThat(view.filesWith(SUBJECT)).anyMatch(file -> file.toString().contains("_tombstones"));
      assertThat(view.filesWith(HOME)).anyMatch(file -> file.toString().endsWith(".json"));
      assertThat(view.maintain()).hasSize(1);

      assertThat(view.filesWith(SUBJECT)).isEmpty();
      assertThat(view.filesWith(HOME)).isEmpty();
      assertThat(ErasureCounts.done(view.table(VIEW).properties())).isEqualTo(1);
      view.step("-cy@oslo", "ann@rome");
      assertThat(view.rows()).containsExactlyInAnyOrder("ann@rome", "bo@oslo");

      view.erase(SUBJECT);
      assertThat(view.purge().hasPassed(view.awaited())).as("after a repeated erasure").isTrue();
      view.step();
      assertThat(view.maintain()).isEmpty();
    }
  }

  @Test
  @Tag("soak")
  void twoPurgesAndTheJobWorkSideBySide() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try (var view = new HandWrittenView(root, 2)) {
      view.rebuild(PEOPLE);
      for (int round = 0; round < 4; round++) {
        String subject = SUBJECT + round;
        view.step(subject + "@oslo", "ann@oslo", "stays" + round + "@oslo");
        view.erase(subject);
        view.step("-" + subject + "@oslo");
        List<Future<ViewPurge.Result>> purges =
            Stream.generate(() -> threads.submit(() -> view.purge().run(Map.of())))
                .limit(2)
                .toList();
        for (int step = 0; step < 8; step++) {
          view.step("ann@oslo", "-bo@oslo");
        }
        for (Future<ViewPurge.Result> purge : purges) {
          assertThat(purge.get().traces()).isEmpty();
        }
        assertThat(view.filesWith(subject)).isEmpty();
        assertThat(view.rows()).hasSize(round + 2);
      }
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void aRebuildKeepsItsHistoryUntilAFormerInputIsErasedFrom() throws IOException {
    try (var view = new HandWrittenView(root, 2)) {
      view.catalog.createTable(TableIdentifier.parse("db.other"), view.table(PEOPLE).schema());
      view.rebuild(PEOPLE);
      view.step(SUBJECT + "@oslo");
      view.rebuild("db.other");
      view.step("ann@oslo");
      assertThat(view.maintain()).isEmpty();
      assertThat(view.filesWith(SUBJECT)).isNotEmpty();

      view.erase(SUBJECT);
      assertThat(view.purge().hasPassed(view.awaited())).isTrue();
      assertThat(view.purge().run(view.awaited()).traces()).isEmpty();

      assertThat(view.filesWith(SUBJECT)).isEmpty();
      assertThat(new DependentViews(view.catalog).of(PEOPLE)).isEmpty();
    }
  }

  @Test
  void aTagHoldsThePurgeUpAndARollbackToItIsPurgedAgain() throws IOException {
    try (var view = new HandWrittenView(root, 2)) {
      view.rebuild(PEOPLE);
      view.step(SUBJECT + "@oslo", "ann@oslo");
      long tagged = view.table(VIEW).currentSnapshot().snapshotId();
      view.table(VIEW).manageSnapshots().createTag("audited", tagged).commit();
      view.erase(SUBJECT);
      view.step("-" + SUBJECT + "@oslo");
      assertThat(view.purge().run(Map.of()).traces())
          .singleElement()
          .asString()
          .contains("tag audited");

      view.table(VIEW).manageSnapshots().setCurrentSnapshot(tagged).removeTag("audited").commit();
      assertThat(view.purge().hasPassed(view.awaited())).isFalse();
      view.rebuild(PEOPLE);
      view.step("ann@oslo");
      view.maintain();

      assertThat(view.filesWith(SUBJECT)).isEmpty();
      assertThat(view.rows()).containsExactly("ann@oslo");
    }
  }

  @Test
  void aViewOfAnEarlierTableOfTheSameNameMustBeRebuilt() throws IOException {
    try (var view = new HandWrittenView(root, 2)) {
      view.rebuild(PEOPLE);
      view.step(SUBJECT + "@oslo");
      Schema columns = view.table(PEOPLE).schema();
      view.catalog.dropTable(TableIdentifier.parse(PEOPLE));
      view.catalog.createTable(TableIdentifier.parse(PEOPLE), columns);
      view.erase(SUBJECT);
      assertThat(view.purge().hasPassed(view.awaited())).isFalse();

      view.rebuild(PEOPLE);
      assertThat(view.purge().hasPassed(view.awaited())).isFalse();
      view.step("ann@oslo");
      view.maintain();

      assertThat(view.filesWith(SUBJECT)).isEmpty();
    }
  }
}
