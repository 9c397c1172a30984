package io.tidewater.operators.format.internal.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever a tool sends again, the highest version of each key must be the database's row. */
class ToolOrderTest {
  private static final long SEED = Long.getLong("seed", 20260302);
  private static final int LOGS = Integer.getInteger("rounds", 12);

  private record Version(String position, @Nullable String row) {}

  private final Map<String, Version> versions = new TreeMap<>();
  private final List<LogPartition> partitions = new ArrayList<>();

  @ParameterizedTest
  @EnumSource(names = "DEBEZIUM", mode = EnumSource.Mode.EXCLUDE)
  void theTableEqualsTheDatabaseOnceEachStretchHasEnded(ChangeLog.Tool tool) {
    System.out.println("ToolOrderTest: -Dseed=" + SEED);
    for (int round = 0; round < LOGS; round++) {
      Random random = new Random(SEED + round);
      ToolModel model = start(tool, random, 1 + round % 3);
      List<ToolModel.Sent> topic = new ArrayList<>();
      for (int step = 0; step < 60; step++) {
        int event = step == 0 ? 9 : random.nextInt(24);
        List<ToolModel.Sent> sent = new ArrayList<>();
        if (event == 0) {
          model.restart();
          model.log.stream()
              .skip(random.nextInt(model.log.size()))
              .forEach(statement -> sent.addAll(model.send(statement)));
        } else if (event == 1 && partitions.size() == 1) {
          // As from a mirror of the topic, which copies each record as it is.
          sent.addAll(topic.subList(random.nextInt(topic.size()), topic.size()));
        } else {
          sent.addAll(model.send(model.change()));
        }
        topic.addAll(sent);
        sent.forEach(record -> take(record, random));
        assertThat(table()).as("round %d, step %d", round, step).isEqualTo(rowsOf(model));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = "DEBEZIUM", mode = EnumSource.Mode.EXCLUDE)
  void aShortStretchOfCopiesShowsNoOldRow(ChangeLog.Tool tool) {
    Random random = new Random(SEED);
    ToolModel model = start(tool, random, 1);
    List<ToolModel.Sent> topic = new ArrayList<>();
    for (int step = 0; step < 30; step++) {
      topic.addAll(model.send(model.change()));
    }
    topic.forEach(record -> take(record, random));

    for (ToolModel.Sent copy : topic.subList(5, 20)) {
      take(copy, random);
      assertThat(table()).isEqualTo(rowsOf(model));
    }
  }

  @Test
  void aRecordThatCompactionHidMakesTheRestOfItsStretchCount() {
    LogPartition partition = LogPartition.of(ChangeLog.Tool.MAXWELL);
    String update =
        "{'database':'d','table':'t','type':'insert','ts':1700000000,'xid':%d,'data':{'id':1,'n':%<d}}";
    partition.skip();
    partition.send(update.formatted(2));

    assertThat(partition.send(update.formatted(1))).isEqualTo("c 1 null 1");
    assertThat(partition.send(update.formatted(2))).isEqualTo("c 1 null 2");
  }

  @Test
  void goldenGateKeepsItsPositionWhenSentAgainAndBeginsAnewWithANewTrail() {
    LogPartition partition = LogPartition.of(ChangeLog.Tool.OGG);
    String first = partition.position(partition.decode(operation("U", "10:00", 500, "a")));
    String second = partition.position(partition.decode(operation("U", "10:00", 600, "a")));
    String again = partition.position(partition.decode(operation("U", "10:00", 500, "b")));
    String newTrail = partition.position(partition.decode(operation("U", "10:01", 7, "b")));

    assertThat(List.of(first, again, second, newTrail)).isSorted();
    assertThat(newTrail).isEqualTo("a1.a7.a1.a3.a1");
  }

  @Test
  void goldenGatesChangesBeatAnInitialLoadFromAnotherTrail() {
    LogPartition partition = LogPartition.of(ChangeLog.Tool.OGG);
    partition.decode(operation("I", "10:00", 500, "a"));
    String loaded = partition.position(partition.decode(operation("I", "10:09", 900, "a")));

    assertThat(partition.position(partition.decode(operation("U", "10:05", 600, "a"))))
        .isGreaterThan(loaded);
  }

  @Test
  void aBackfillFromAnOlderTrailLoses() {
    LogPartition live = LogPartition.of(ChangeLog.Tool.OGG);
    String streamed = live.position(live.decode(operation("U", "10:00", 500, "a")));
    Decoded loaded =
        LogPartition.newDecoder(
                LogPartition.shape(
                    ChangeLog.Tool.OGG,
                    ChangeLog.Use.MIRROR,
                    Column.of("id", ColumnType.Simple.LONG)))
            .decode(
                new KafkaRecord(
                    "file",
                    0,
                    0,
                    -1,
                    -1,
                    null,
                    LogPartition.bytes(operation("U", "09:00", 900, "a")),
                    PartitionMemory.beside(live.memoryText())));

    assertThat(live.position(loaded)).isLessThan(streamed);
  }

  @Test
  void theStoredMemoryKeepsItsForm() {
    LogPartition partition = LogPartition.of(ChangeLog.Tool.OGG);
    partition.goOnFrom(
        "a2.c600,e1,OGG,500,1772359200000,600,1772359200000,1,5,6,0,1772359200000,0,1772359200000,0,-1,7,AAAAAAAAAAE");

    assertThat(partition.position(partition.decode(operation("U", "10:00", 500, "a"))))
        .startsWith("a2.c500.");
    assertThat(partition.memoryText())
        .startsWith("a2.c600,e1,OGG,500,1772359200000,600,")
        .contains(",AAAAAAAAAA");
  }

  @Test
  void anotherToolsChangesBeatThoseBeforeThem() {
    LogPartition partition = LogPartition.of(ChangeLog.Tool.OGG);
    partition.goOnFrom("a3.a9.d2090.a0.1,1,0,0,,,,,,0");

    assertThat(partition.position(partition.decode(operation("U", "10:00", 5, "a"))))
        .startsWith("a4.");
  }

  @Test
  void aHistorysTimesDoNotFallButOneFarAheadHoldsNoneUp() {
    RowShape upsert =
        LogPartition.shape(
            ChangeLog.Tool.MAXWELL, ChangeLog.Use.MIRROR, Column.of("id", ColumnType.Simple.LONG));
    var partition =
        new LogPartition(
            new RowShape(
                upsert.columns(),
                upsert.unknownFields(),
                upsert.eventTime(),
                upsert.key(),
                upsert.orderBy(),
                Set.of(),
                new RowShape.Deletes(RowShape.KeyFormat.JSON, null, true),
                Privacy.NONE,
                upsert.changeLog()),
            0);
    String insert = "{'database':'d','table':'t','type':'insert','ts':%d,'data':{'id':1}}";
    partition.send(insert.formatted(1_700_000_009L));

    assertThat(partition.send(insert.formatted(99_000_000_000L))).contains("max-future");
    assertThat(partition.decode(insert.formatted(1_700_000_001L)).rows())
        .map(Decoded.Row::eventTime)
        .containsExactly(1_700_000_009_000L);
  }

  private static String operation(String op, String time, int position, String sentAt) {
    return "{'op_type':'%s','op_ts':'2026-03-01 %s:00.000000','current_ts':'%s','pos':'%020d','after':{'id':1,'name':'a','n':1}}"
        .formatted(op, time, sentAt, position);
  }

  private ToolModel start(ChangeLog.Tool tool, Random random, int count) {
    versions.clear();
    partitions.clear();
    for (int number = 0; number < count; number++) {
      var partition =
          new LogPartition(
              LogPartition.shape(
                  tool, ChangeLog.Use.MIRROR, Column.of("id", ColumnType.Simple.LONG)),
              number);
      partition.besides(
          () ->
              partitions.stream()
                  .map(LogPartition::memoryText)
                  .max(Comparator.naturalOrder())
                  .orElseThrow());
      partitions.add(partition);
    }
    return new ToolModel(tool, random, count);
  }

  /** Keeps the highest version, as the sink does. Some rows come by way of a side topic. */
  private void take(ToolModel.Sent record, Random random) {
    LogPartition partition = partitions.get(record.partition());
    if (random.nextInt(30) == 0) {
      partition.restart();
    }
    Decoded decoded = partition.decode(null, LogPartition.bytes(record.value()), record.at());
    if (decoded.rows().isEmpty()) {
      assertThat(decoded).isEqualTo(new Decoded.Ignored("resent"));
    } else if (random.nextInt(30) == 0) {
      assertThat(partition.fromSideTopic()).isEqualTo(decoded);
    }
    for (Decoded.Row row : decoded.rows()) {
      String text = partition.describe(row).substring(2);
      versions.merge(
          text.split(" ", -1)[0],
          new Version(
              partition.text(row, SystemColumns.SOURCE_POSITION),
              row.row().getRowKind() == RowKind.DELETE ? null : text),
          BinaryOperator.maxBy(Comparator.comparing(Version::position)));
    }
  }

  private List<String> table() {
    return versions.values().stream().map(Version::row).filter(Objects::nonNull).toList();
  }

  private static List<String> rowsOf(ToolModel model) {
    return model.table.values().stream()
        .map(row -> row.id() + " " + row.name() + " " + row.n())
        .toList();
  }
}
