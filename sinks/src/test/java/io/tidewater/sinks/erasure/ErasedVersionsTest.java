package io.tidewater.sinks.erasure;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.History;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.upkeep.Erasure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A version that holds an erased subject deletes its key, whenever and however it arrives. */
class ErasedVersionsTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int SEEDS = Integer.getInteger("seeds", 2);
  private static final long SUBJECT = 7;
  private static final int KEYS = 400;
  private static final String CHANGES = "db.changes";
  private static final String HISTORY = "db.history";

  @TempDir Path root;

  /** In a history, a key has several instants, and each instant several versions. */
  private record Version(long key, long instant, long number, long customer, boolean isDelete) {
    boolean leavesRow() {
      return !isDelete && customer != SUBJECT;
    }
  }

  private interface Step {
    void take() throws IOException;
  }

  @Test
  void anUpsertHasEachKeysNewestVersionUnlessThatIsErased() throws IOException {
    for (long seed = SEED; seed < SEED + SEEDS; seed++) {
      Random random = new Random(seed);
      List<Version> versions = versions(random, 1);
      try (Shop shop = new Shop(root.resolve("of" + seed));
          DirectSink sink = shop.orders()) {
        Erasure erasure = shop.erasure(Shop.ORDERS, List.of(SUBJECT));
        List<Change> changes = new ArrayList<>();
        for (Version each : versions) {
          RowData row = Shop.row(each.key, each.number, each.customer, null);
          changes.add(each.isDelete ? new Change.Delete(row) : new Change.Upsert(row));
        }
        play(
            random,
            changes,
            sink,
            shop.sink(Shop.ORDERS).key("key").orderBy("version"),
            List.of(erasure));

        assertThat(shop.rows())
            .as("seed %d", seed)
            .containsExactlyInAnyOrderElementsOf(
                newest(versions).stream()
                    .filter(Version::leavesRow)
                    .map(each -> each.key + "@" + each.number + " " + each.customer + " null")
                    .toList());
      }
    }
  }

  @Test
  @Tag("slow")
  void aHistoryEndsAnIntervalAtAnErasedChange() throws IOException {
    for (long seed = SEED; seed < SEED + SEEDS; seed++) {
      Random random = new Random(seed);
      List<Version> versions = versions(random, 3);
      try (Shop shop = new Shop(root.resolve("of" + seed))) {
        shop.create(
            CHANGES,
            columns(History.CHANGED_AT, optional(5, History.CHANGE, Types.StringType.get())));
        shop.create(
            HISTORY,
            columns(
                History.VALID_FROM,
                optional(5, History.VALID_TO, Types.TimestampType.withZone()),
                optional(6, History.IS_CURRENT, Types.BooleanType.get())));
        TableSinkBuilder builder =
            shop.sink(CHANGES)
                .key("key", History.CHANGED_AT)
                .orderBy("version")
                .withoutDeletes()
                .history(new History(HISTORY, List.of("customer"), List.of()));
        Erasure ofChanges = shop.erasure(CHANGES, List.of(SUBJECT));
        ofChanges.writtenBy(builder.build());
        List<Change> changes = new ArrayList<>();
        for (Version each : versions) {
          changes.add(
              new Change.Upsert(
                  GenericRowData.of(
                      each.key,
                      each.number,
                      each.customer,
                      TimestampData.fromEpochMillis(1000 * each.instant),
                      StringData.fromString(each.isDelete ? History.DELETE : "set"))));
        }
        try (DirectSink sink = builder.build().openDirect()) {
          play(
              random,
              changes,
              sink,
              builder,
              List.of(ofChanges, shop.erasure(HISTORY, List.of(SUBJECT))));
        }

        assertThat(TestTables.rows(shop.table(HISTORY)))
            .map(
                row ->
                    row.get(0)
                        + " "
                        + row.get(2)
                        + " "
                        + second(row.get(3))
                        + "-"
                        + second(row.get(4)))
            .as("seed %d", seed)
            .containsExactlyInAnyOrderElementsOf(intervals(newest(versions)));
      }
    }
  }

  @Test
  void withoutDeletesACopyThatIsErasedCountsAsNeverSent() throws IOException {
    try (Shop shop = new Shop(root)) {
      shop.erase(SUBJECT);
      try (DirectSink sink =
          shop.sink(Shop.ORDERS)
              .key("key")
              .orderBy("version")
              .withoutDeletes()
              .build()
              .openDirect()) {
        sink.write(new Change.Upsert(Shop.row(1, 4, 1L, null)));
        sink.write(new Change.Upsert(Shop.row(1, 5, SUBJECT, null)));
        sink.write(new Change.Upsert(Shop.row(2, 4, 1L, null)));
        sink.commit();
        sink.write(new Change.Upsert(Shop.row(2, 5, SUBJECT, null)));
        sink.commit();
      }
      assertThat(shop.rows()).containsExactlyInAnyOrder("1@4 1 null", "2@4 1 null");
    }
  }

  /**
   * Sends a share of the changes before the ban, one in a batch that was written before the ban and
   * is committed after it, one before the removal, and the rest after.
   */
  private static void play(
      Random random,
      List<Change> changes,
      DirectSink sink,
      TableSinkBuilder builder,
      List<Erasure> erasures)
      throws IOException {
    Runnable ban =
        () ->
            erasures.forEach(
                erasure -> {
                  var unused = erasure.ban();
                });
    List<Step> steps =
        List.of(
            sink::commit,
            ban::run,
            () -> erasures.forEach(Shop::finish),
            sink::commit,
            sink::commit);
    int sent = 0;
    // With so small a buffer, each change is in a file at once.
    try (DirectSink pending = builder.progressName("other").bufferBytes(1).build().openDirect()) {
      for (int step = 0; step < steps.size(); step++) {
        int until =
            step == steps.size() - 1
                ? changes.size()
                : sent + changes.size() / 8 + random.nextInt(changes.size() / 8);
        changes.subList(sent, until).forEach((step == 1 ? pending : sink)::write);
        sent = until;
        if (step == 2) {
          pending.commit();
          sink.commit();
        }
        steps.get(step).take();
      }
    }
    erasures.forEach(erasure -> assertThat(erasure.prove().traces()).isEmpty());
  }

  private static List<Version> versions(Random random, int instants) {
    List<Version> versions = new ArrayList<>();
    for (long key = 0; key < KEYS; key++) {
      for (long number = 0; number < 3L * instants; number++) {
        versions.add(
            new Version(
                key,
                random.nextInt(instants),
                number,
                SUBJECT - random.nextInt(3),
                random.nextInt(8) == 0));
      }
    }
    Collections.shuffle(versions, random);
    return versions;
  }

  /** By key, and then by instant. */
  private static List<Version> newest(List<Version> versions) {
    Map<Long, Version> newest = new TreeMap<>();
    for (Version each : versions) {
      newest.merge(
          each.key * 100 + each.instant,
          each,
          (one, other) -> one.number > other.number ? one : other);
    }
    return List.copyOf(newest.values());
  }

  private static List<String> intervals(List<Version> changes) {
    List<String> intervals = new ArrayList<>();
    Version open = null;
    for (Version change : changes) {
      if (open != null
          && (open.key != change.key || !change.leavesRow() || open.customer != change.customer)) {
        intervals.add(interval(open, open.key == change.key ? "" + change.instant : ""));
        open = null;
      }
      if (open == null && change.leavesRow()) {
        open = change;
      }
    }
    if (open != null) {
      intervals.add(interval(open, ""));
    }
    return intervals;
  }

  private static String interval(Version start, String end) {
    return start.key + " " + start.customer + " " + start.instant + "-" + end;
  }

  private static String second(@Nullable Object time) {
    return time instanceof OffsetDateTime instant ? "" + instant.toEpochSecond() : "";
  }

  private static Schema columns(String time, Types.NestedField... more) {
    List<Types.NestedField> columns =
        new ArrayList<>(
            List.of(
                optional(1, "key", Types.LongType.get()),
                optional(2, "version", Types.LongType.get()),
                optional(Shop.CUSTOMER, "customer", Types.LongType.get()),
                optional(4, time, Types.TimestampType.withZone())));
    columns.addAll(List.of(more));
    return new Schema(columns);
  }
}
