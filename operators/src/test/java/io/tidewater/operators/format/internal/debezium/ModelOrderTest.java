package io.tidewater.operators.format.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.testing.support.connector.ConnectorModel;
import io.tidewater.testing.support.connector.Database;
import io.tidewater.testing.support.connector.Sent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The model against the decoder alone and a plain map, which is quick enough for many seeds. */
@Tag("slow")
class ModelOrderTest {
  private static final long SEED = Long.getLong("seed", 20260302);
  private static final int SEEDS = Integer.getInteger("seeds", 60);
  private static final int STEPS = 40;
  private static final ChangeLog LOG =
      new ChangeLog(
          ChangeLog.Use.MIRROR, ChangeLog.OnTruncate.STOP, List.of(), ChangeLog.UNAVAILABLE_VALUE);

  private record Version(String position, Sent sent) {}

  @ParameterizedTest
  @EnumSource
  void theTableIsRightAfterEachStepAndNeverGoesBackATransaction(Database database)
      throws Exception {
    for (long seed = SEED; seed < SEED + SEEDS; seed++) {
      Random random = new Random(seed);
      ConnectorModel model =
          new ConnectorModel(database, ConnectorModel.Stretches.ACROSS_LOGS, random);
      Mirror mirror = new Mirror(random, seed);
      for (int step = 0; step < STEPS; step++) {
        for (Sent sent : model.step()) {
          mirror.append(sent);
          Version before = mirror.table.get(sent.id());
          mirror.readTo(mirror.end);
          if (before != null && database != Database.UNKNOWN && !model.isAmbiguous()) {
            assertThat(mirror.table.get(sent.id()).sent.transaction())
                .as(mirror::describe)
                .isGreaterThanOrEqualTo(before.sent.transaction());
          }
        }
        assertThat(mirror.rows()).as(mirror::describe).isEqualTo(model.rows());
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aReaderThatCompactionOvertakesEndsRight(Database database) throws Exception {
    for (long seed = SEED; seed < SEED + SEEDS; seed++) {
      Random random = new Random(seed);
      ConnectorModel model =
          new ConnectorModel(database, ConnectorModel.Stretches.WITHIN_A_LOG, random);
      Mirror mirror = new Mirror(random, seed);
      for (int step = 0; step < STEPS; step++) {
        model.step().forEach(mirror::append);
        switch (random.nextInt(6)) {
          case 0, 1 -> mirror.compactBelow(random.nextLong(mirror.end + 1));
          case 2 -> mirror.readTo(random.nextLong(mirror.end + 1));
          default -> {}
        }
      }
      mirror.readTo(mirror.end);
      assertThat(mirror.rows()).as(mirror::describe).isEqualTo(model.rows());
    }
  }

  /**
   * A topic of two partitions, a reader that often restarts, and the newest version of each key.
   */
  private static final class Mirror {
    final Map<Integer, Version> table = new HashMap<>();
    long end;

    private final TreeMap<Long, Sent> unread = new TreeMap<>();
    private final Map<Long, Long> offsets = new HashMap<>();
    private final long[] ends = new long[2];
    private final PartitionMemory[] memories = new PartitionMemory[2];
    private final DebeziumEnvelope reader = new DebeziumEnvelope(LOG);
    private final List<String> trace = new ArrayList<>();
    private final Random random;
    private final long seed;
    private final int partitions;

    Mirror(Random random, long seed) {
      this.random = random;
      this.seed = seed;
      this.partitions = 1 + random.nextInt(2);
      for (int partition = 0; partition < memories.length; partition++) {
        memories[partition] = PartitionMemory.inTurn("", this::foremost);
      }
    }

    void append(Sent sent) {
      offsets.put(end, ends[sent.id() % partitions]++);
      unread.put(end++, sent);
    }

    void compactBelow(long limit) {
      Set<Integer> later = new HashSet<>();
      unread.headMap(limit, false).descendingMap().values().removeIf(sent -> !later.add(sent.id()));
    }

    void readTo(long limit) throws Exception {
      while (!unread.isEmpty() && unread.firstKey() < limit) {
        Map.Entry<Long, Sent> next = unread.pollFirstEntry();
        read(next.getValue(), offsets.get(next.getKey()));
      }
    }

    Map<Integer, String> rows() {
      Map<Integer, String> rows = new HashMap<>();
      table.forEach((id, version) -> rows.compute(id, (same, none) -> version.sent.value()));
      return rows;
    }

    String describe() {
      trace.forEach(System.out::println);
      return "-Dseed=" + seed + " -Dseeds=1";
    }

    private void read(Sent sent, long offset) throws Exception {
      int partition = sent.id() % partitions;
      if (random.nextInt(5) == 0) {
        memories[partition] =
            PartitionMemory.inTurn(memories[partition].known().text(), this::foremost);
      }
      var record =
          new KafkaRecord(
              "t", partition, offset, 0, 0, sent.key().getBytes(UTF_8), null, memories[partition]);
      String position = positionOf(sent, record);
      memories[partition] = memories[partition].next();
      trace.add("%d: %d@%d %s %s".formatted(seed, partition, offset, position, sent));

      assertThat(positionOf(sent, record.with(PartitionMemory.outOfTurn(record.memoryText()))))
          .as(() -> "from a side topic: " + describe())
          .isEqualTo(position);
      if (position != null) {
        table.merge(
            sent.id(),
            new Version(position, sent),
            (old, now) -> now.position.compareTo(old.position) >= 0 ? now : old);
      }
    }

    private @Nullable String positionOf(Sent sent, KafkaRecord record) throws Exception {
      String envelope = sent.envelope();
      RecordContent event =
          reader.read(envelope == null ? null : JsonPayload.of(envelope.getBytes(UTF_8)), record);
      if (event instanceof RecordContent.Write write) {
        return write.origin().position();
      }
      return event instanceof RecordContent.Delete delete ? delete.origin().position() : null;
    }

    private String foremost() {
      String first = memories[0].known().text();
      String second = memories[1].known().text();
      return first.compareTo(second) > 0 ? first : second;
    }
  }
}
