package io.tidewater.sinks.erasure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.upkeep.Erasure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an erasure takes, and what it leaves. */
@Tag("slow")
class ErasureReachTest {
  @TempDir Path root;

  @Test
  void onlyTheSnapshotsThatHoldASubjectExpire() throws IOException {
    try (Shop shop = new Shop(root)) {
      shop.commit(Shop.row(1, 1, 10L, null));
      long before = snapshots(shop).get(0);
      shop.commit(Shop.row(2, 1, 20L, null), Shop.row(3, 1, 30L, null));
      shop.commit(Shop.row(2, 2, 21L, null));
      List<Long> all = snapshots(shop);

      assertThat(shop.erase(99L).snapshotsExpired()).isZero();
      assertThat(snapshots(shop)).containsAll(all);

      assertThat(shop.erase(20L).rows()).isZero();
      assertThat(snapshots(shop)).contains(before).doesNotContain(all.get(1), all.get(2));
      assertThat(TestTables.rows(TableScans.asOf(shop.table(Shop.ORDERS), before))).hasSize(1);
      shop.commit(Shop.row(2, 1, 22L, null));
      assertThat(shop.rows())
          .containsExactlyInAnyOrder("1@1 10 null", "2@2 21 null", "3@1 30 null");
    }
  }

  @Test
  void aPreviewCountsAndChangesNothing() throws IOException {
    try (Shop shop = new Shop(root)) {
      shop.commit(Shop.row(1, 1, 10L, null));
      shop.commit(Shop.row(2, 1, 20L, null), Shop.row(3, 1, 30L, "{\"friend\":20}"));
      shop.table(Shop.ORDERS).manageSnapshots().createTag("kept", snapshots(shop).get(1)).commit();
      List<Path> files = files();

      Erasure erasure = shop.erasure(Shop.ORDERS, List.of(20L, 99L));
      assertThat(erasure.preview())
          .isEqualTo(
              new Erasure.Preview(1, 1, 1, 1, Set.of(erasure.hashes().get(0)), List.of("kept")));
      assertThat(files()).isEqualTo(files);
    }
  }

  @Test
  void aSubjectLeavesExtraAndDoesNotComeBack() throws IOException {
    List<String> extras =
        List.of(
            "{\"customer\":\"c-9\"}",
            "{\"Customer\":\"4711\"}",
            "{\"friend\":4711,\"price\":1.50}",
            "{\"a\":{\"all\":[1,\"c-9\",4711.0]},\"by\":{\"4711\":{\"x\":1}}}",
            "{\"friend\":\"c\\u002d9\"}",
            "{\"friend\": 47110}");
    try (Shop shop = new Shop(root)) {
      shop.commit(rows(extras, 0));
      Erasure.Removed removed = shop.erase(4711L, "c-9");
      assertThat(List.of(removed.rows(), removed.mentions())).containsExactly(2L, 3L);
      shop.commit(rows(extras, 10));

      assertThat(shop.rows())
          .containsExactlyInAnyOrderElementsOf(
              Stream.of("", "1")
                  .flatMap(
                      tens ->
                          Stream.of(
                              tens + "2@1 null {\"price\":1.50}",
                              tens + "3@1 null {\"a\":{\"all\":[1,null,null]},\"by\":{}}",
                              tens + "4@1 null null",
                              tens + "5@1 null {\"friend\": 47110}"))
                  .toList());
    }
  }

  @Test
  void aMeasureThatOnlyEqualsASubjectStays() throws IOException {
    String others = "\"quantity\":5,\"sizes\":[\"5\"],\"unitPrice\":1999";
    List<String> extras =
        List.of(
            "{" + others + ",\"totals\":{}}",
            "{" + others + ",\"totals\":{\"5\":2},\"referrerId\":1999,\"friend\":5}");
    try (Shop shop = new Shop(root)) {
      shop.commit(rows(extras, 0));
      assertThat(shop.erase(5L, 1999L).mentions()).isEqualTo(1);
      shop.commit(rows(extras, 10));

      assertThat(shop.rows()).hasSize(4).allMatch(row -> row.endsWith(" " + extras.get(0)));
    }
  }

  @Test
  @Tag("slow")
  void aTableTakesAMillionSubjectsAndItsMetadataStaysSmall() throws IOException {
    try (Shop shop = new Shop(root)) {
      shop.commit(Shop.row(0, 1, -1L, null));
      long start = snapshots(shop).get(0);
      for (long first = 0; first < 1_000_000; first += 500_000) {
        List<Object> subjects =
            List.copyOf(LongStream.range(first, first + 500_000).boxed().toList());
        var unused = shop.erasure(Shop.ORDERS, subjects).ban();
      }
      Table table = shop.table(Shop.ORDERS);
      assertThat(table.properties().values()).allMatch(value -> value.length() < 4000);
      assertThat(TableMetadataParser.toJson(SinkTables.refresh(table))).hasSizeLessThan(20_000);

      table.manageSnapshots().rollbackTo(start).commit();
      shop.commit(
          Shop.row(1, 1, 0L, null),
          Shop.row(2, 1, 999_999L, null),
          Shop.row(3, 1, 1_000_000L, null));
      assertThat(shop.rows()).containsExactlyInAnyOrder("0@1 -1 null", "3@1 1000000 null");
    }
  }

  @Test
  void bansOfVersion1HoldAndMoveOutOfTheProperties() throws IOException {
    try (Shop shop = new Shop(root)) {
      shop.table(Shop.ORDERS)
          .updateProperties()
          .set("tidewater.erased.version", "1")
          .set("tidewater.erased.generation", "1")
          .set("tidewater.erased.secret-check", "8185fec671264a9f9f850371f12e26b6")
          .set("tidewater.erased.3.1.0", "fbea5168dceefb2686c6e6a0b9ee441d")
          .commit();
      shop.commit(Shop.row(1, 1, 7L, null), Shop.row(2, 1, 8L, null));
      assertThat(shop.rows()).containsExactly("2@1 8 null");

      // So many erasures also merge the files of hashes.
      for (long subject = 100; subject < 134; subject++) {
        var unused = shop.erasure(Shop.ORDERS, List.of(subject)).ban();
      }
      assertThat(shop.table(Shop.ORDERS).properties()).doesNotContainKey("tidewater.erased.3.1.0");
      assertThat(shop.table(Shop.ORDERS + "_erasures").currentSnapshot().summary())
          .containsEntry("total-data-files", "2");
      shop.commit(Shop.row(3, 1, 7L, null), Shop.row(4, 1, 100L, null), Shop.row(5, 1, 133L, null));
      assertThat(shop.rows()).containsExactly("2@1 8 null");
    }
  }

  @Test
  void aJobStopsIfBansWereLost() {
    try (Shop shop = new Shop(root)) {
      shop.erase(7L);
      Table hashes = shop.table(Shop.ORDERS + "_erasures");
      long first = hashes.currentSnapshot().snapshotId();
      shop.erase(8L);
      hashes.refresh();
      hashes.manageSnapshots().rollbackTo(first).commit();
      assertThatThrownBy(shop::orders)
          .isInstanceOf(TableConflictException.class)
          .hasMessageContaining("could come back");
    }
  }

  private static RowData[] rows(List<String> extras, long firstKey) {
    RowData[] rows = new RowData[extras.size()];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = Shop.row(firstKey + i, 1, null, extras.get(i));
    }
    return rows;
  }

  private static List<Long> snapshots(Shop shop) {
    List<Long> ids = new ArrayList<>();
    shop.table(Shop.ORDERS).snapshots().forEach(snapshot -> ids.add(snapshot.snapshotId()));
    return ids;
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      return all.sorted().toList();
    }
  }
}
