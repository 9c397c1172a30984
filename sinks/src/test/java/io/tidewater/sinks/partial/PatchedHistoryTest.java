package io.tidewater.sinks.partial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.History;
import io.tidewater.sinks.Rig;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.history.HistoryUpdater;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.settings.HistorySettings;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.VersionRule;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.model.VersionsColumn;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Patches among a history's changes, in any order and from two jobs. */
@Tag("slow")
class PatchedHistoryTest {
  private static final TableIdentifier HISTORY = TableIdentifier.of("db", "history");
  private static final List<Integer> LARGE = List.of(2, 3);

  @TempDir Path scratch;

  /** A version of a row as the database had it. A delete has no values. */
  private record Version(
      long key,
      long number,
      long at,
      @Nullable String a,
      @Nullable String b,
      List<Integer> unchanged) {
    Change change() {
      GenericRowData row =
          GenericRowData.of(
              key,
              number,
              StringData.fromString(a),
              StringData.fromString(b),
              StringData.fromString(a == null ? History.DELETE : "set"),
              TimestampData.fromEpochMillis(at));
      unchanged.forEach(position -> row.setField(position, null));
      return unchanged.isEmpty()
          ? new Change.Upsert(row)
          : new Change.Patch(
              row, Change.DECLARED_SCHEMA, unchanged, Long.toString(number).getBytes(UTF_8));
    }
  }

  private record AnySource() implements VersionRule {
    @Override
    public List<String> columns() {
      return List.of();
    }

    @Override
    public List<String> sourceNames() {
      return List.of();
    }

    @Override
    public Optional<String> objection(VersionRule.Version lower, VersionRule.Version higher) {
      return Optional.empty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "b"})
  void eachIntervalEndsWithTheValuesThatTheDatabaseHad(String tracked) {
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println("PatchedHistoryTest: -Dseed=" + seed);
    Random random = new Random(seed);
    List<Version> versions = versions(random);
    List<Version> arrivals = new ArrayList<>(versions);
    arrivals.addAll(versions.subList(20, 30));
    Collections.shuffle(arrivals, random);

    Rig rig = newRig();
    List<String> rejected = new ArrayList<>();
    try (Rig.Job live = rig.start(layout(rig, "live"));
        Rig.Job repair = rig.start(layout(rig, "repair"))) {
      Map<Rig.Job, Deque<Batch>> uncommitted =
          Map.of(live, new ArrayDeque<>(), repair, new ArrayDeque<>());
      for (Version version : arrivals) {
        Rig.Job job = (random.nextBoolean() ? live : repair).send(version.change());
        switch (random.nextInt(30)) {
          case 0, 1, 2 -> uncommitted.get(job).add(job.cut());
          case 3, 4, 5 -> Optional.ofNullable(uncommitted.get(job).poll()).ifPresent(job::commit);
          case 6, 7 -> assertThat(intervals(rig, tracked)).noneMatch(row -> row.contains("null"));
          case 8 -> rig.compact();
          default -> {}
        }
      }
      for (Rig.Job job : List.of(live, repair)) {
        uncommitted.get(job).forEach(job::commit);
        job.commit();
        rejected.addAll(job.rejected);
        assertThat(intervals(rig, tracked)).noneMatch(row -> row.contains("null"));
      }
    }
    try (Rig.Job replay = rig.start(layout(rig, "replay"))) {
      rejected.forEach(number -> replay.send(versions.get(Integer.parseInt(number)).change()));
      replay.commit();
      assertThat(replay.rejected).isEmpty();
    }

    assertThat(intervals(rig, tracked))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(batch(versions, tracked));
  }

  /**
   * Each key has its changes in another order. The second sets a value that the third keeps, and
   * the fourth replaces the second. If both come before the third's commit, only Kafka can tell.
   */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aChangeThatAnotherReplacesAtItsInstantStillGivesItsValue(boolean areInOneBatch) {
    Rig rig = newRig();
    List<Version> all = new ArrayList<>();
    List<List<Version>> arrivals = new ArrayList<>();
    for (String order : List.of("1234", "1324", "1342", "1432")) {
      for (int patches = 0; patches < 4; patches++) {
        long key = arrivals.size();
        List<Version> versions =
            List.of(
                new Version(key, 1, 10, "a1", "b1", List.of()),
                new Version(key, 2, 20, "a2", "b1", patches % 2 == 0 ? List.of() : List.of(3)),
                new Version(key, 3, 30, "a2", "b3", List.of(2)),
                new Version(key, 4, 20, "a4", "b3", patches / 2 == 0 ? List.of() : List.of(3)));
        Stream.of(0, 3, 2).map(versions::get).forEach(all::add);
        arrivals.add(order.chars().mapToObj(digit -> versions.get(digit - '1')).toList());
      }
    }
    try (Rig.Job job = rig.start(layout(rig, "live"))) {
      for (int turn = 0; turn < 4; turn++) {
        for (List<Version> ofKey : arrivals) {
          job.send(ofKey.get(turn).change());
        }
        if (!areInOneBatch || turn == 3) {
          job.commit();
        }
      }
      assertThat(job.rejected).isEmpty();
    }
    assertThat(intervals(rig, "a")).containsExactlyInAnyOrderElementsOf(batch(all, "a"));
  }

  @Test
  void aPartialRowOfAMirrorNeedsNoEarlierChangeButTakesFromOneThatComes() {
    Rig rig = newRig();
    Version first = new Version(1, 1, 10, "a1", "b1", List.of());
    Version second = new Version(1, 2, 20, "a1", "b2", List.of(2));
    try (Rig.Job job = rig.start(layout(rig, "live").toBuilder().mirror(true).build())) {
      job.send(new Change.Partial(((Change.Patch) second.change()).row(), second.unchanged))
          .commit();
      assertThat(intervals(rig, "b")).containsExactly("[1, null, b2, 20, open]");
      job.send(first.change()).commit();
    }
    assertThat(intervals(rig, "b"))
        .containsExactlyInAnyOrderElementsOf(batch(List.of(first, second), "b"));
  }

  /** Several versions of a key share an instant, as those of one transaction do. */
  private static List<Version> versions(Random random) {
    List<Version> versions = new ArrayList<>();
    Map<Long, Version> rows = new HashMap<>();
    for (long number = 0; number < 100; number++) {
      long key = random.nextInt(4);
      Version before = rows.get(key);
      int kind = before == null || before.a == null ? 0 : random.nextInt(12);
      String a = "a" + number;
      String b = "b" + number;
      long at = number / 4;
      Version next =
          switch (kind) {
            case 0 -> new Version(key, number, at, a, b, List.of());
            case 1 -> new Version(key, number, at, null, null, List.of());
            case 2, 3 -> new Version(key, number, at, a, before.b, List.of(3));
            case 4 -> new Version(key, number, at, before.a, before.b, LARGE);
            default -> new Version(key, number, at, before.a, b, List.of(2));
          };
      rows.put(key, next);
      versions.add(next);
    }
    return versions;
  }

  private static List<String> batch(List<Version> versions, String tracked) {
    Function<Version, @Nullable String> value = tracked.equals("a") ? Version::a : Version::b;
    Map<List<Long>, Version> lastOfInstant = new LinkedHashMap<>();
    versions.forEach(version -> lastOfInstant.put(List.of(version.key, version.at), version));
    Map<Long, Version> open = new HashMap<>();
    List<String> rows = new ArrayList<>();
    for (Version next : lastOfInstant.values()) {
      Version before = open.get(next.key);
      if (before == null || !Objects.equals(value.apply(before), value.apply(next))) {
        if (before != null && before.a != null) {
          rows.add(line(before.key, before.a, before.b, before.at, next.at));
        }
        open.put(next.key, next);
      }
    }
    open.values().stream()
        .filter(last -> last.a != null)
        .forEach(last -> rows.add(line(last.key, last.a, last.b, last.at, "open")));
    return rows;
  }

  private Rig newRig() {
    Rig rig =
        new Rig(
            schema(
                optional(5, History.CHANGE, Types.StringType.get()), time(6, History.CHANGED_AT)),
            PartitionSpec.unpartitioned(),
            scratch,
            Rig.Writes.APPENDS,
            Map.of("format-version", "3"));
    rig.catalog()
        .createTable(
            HISTORY,
            schema(
                time(5, History.VALID_FROM),
                time(6, History.VALID_TO),
                optional(7, History.IS_CURRENT, Types.BooleanType.get())));
    return rig;
  }

  private List<String> intervals(Rig rig, String tracked) {
    new HistoryUpdater(
            rig.catalog().loadTable(HISTORY),
            new SinkTables(rig.table(), null, rig.catalog()::loadTable),
            layout(rig, "live"),
            new HistorySettings(HISTORY.toString(), List.of(tracked), List.of(), false, false),
            new WriterLimits(scratch.toString(), 1 << 20, 4, 1),
            null)
        .catchUp();
    return TestTables.rows(rig.catalog().loadTable(HISTORY)).stream()
        .map(
            row -> line(row.get(0), row.get(2), row.get(3), millis(row.get(4)), millis(row.get(5))))
        .toList();
  }

  private static SinkLayout layout(Rig rig, String job) {
    Table table = rig.table();
    return SinkLayout.of(
            table,
            Rig.NAME.toString(),
            job,
            VersionsColumn.without(table.schema()),
            List.of("key", History.CHANGED_AT),
            List.of("version"))
        .toBuilder()
        .guard(new SinkLayout.Guard(new AnySource(), List.of("key")))
        .build();
  }

  private static String line(Object... values) {
    return Arrays.toString(values);
  }

  private static Object millis(@Nullable Object time) {
    return time instanceof OffsetDateTime at ? at.toInstant().toEpochMilli() : "open";
  }

  private static NestedField time(int id, String name) {
    return optional(id, name, Types.TimestampType.withZone());
  }

  private static Schema schema(NestedField... own) {
    return new Schema(
        Stream.concat(TextRows.SCHEMA.columns().stream().limit(4), Stream.of(own)).toList());
  }
}
