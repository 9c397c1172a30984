package io.tidewater.sinks.progress;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.Rig;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.model.MetadataLimit;
import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Rollback;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A change log of 1,000 partitions, each with an offset, two marks and a memory. */
class LargeProgressTest {
  private static final int PARTITIONS = 1000;
  private static final String TOPIC = "shop.public.orders";
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "key", Types.LongType.get()), optional(2, "version", Types.LongType.get()));

  @TempDir Path scratch;
  private final Random random = new Random(1);
  private final Map<Integer, Long> offsets = new HashMap<>();
  private Rig rig;
  private Rig.Job job;
  private long version;

  @BeforeEach
  void start() {
    rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch);
    job = rig.start("live");
  }

  @AfterEach
  void stop() {
    job.close();
  }

  @Test
  void fiveDaysOfCommitsLeaveTheMetadataUnder20Megabytes() {
    commit();
    commit();
    repeatLastSnapshotUpTo(7199);
    Progress last = commit();

    Table table = rig.table();
    System.out.printf(
        "%,d partitions and %,d snapshots: %,d bytes of metadata, %,d in a manifest list%n",
        PARTITIONS,
        table.history().size(),
        metadataBytes(),
        table.io().newInputFile(table.currentSnapshot().manifestListLocation()).getLength());
    assertThat(table.snapshots()).hasSize(7200);
    assertThat(metadataBytes()).isLessThan(20_000_000);
    assertThat(TableProgress.of(table, "live")).isEqualTo(last);
    assertThat(table.currentSnapshot().summary().toString()).hasSizeLessThan(4000);
    assertThat(table.properties().values()).allMatch(value -> value.length() < 4000);
  }

  @Test
  void expiryGoesBySizeOnceTheTableHasALimit() {
    commit();
    repeatLastSnapshotUpTo(150);
    Progress last = commit();
    long limit = metadataBytes();
    Upkeep upkeep = new Upkeep(rig.catalog(), Rig.NAME.toString(), scratch);
    UpkeepPolicy steady = new UpkeepPolicy(UpkeepPolicy.Effort.STEADY, Duration.ofDays(1));
    assertThat(upkeep.run(steady, Set.of(Chore.EXPIRE))).isEmpty();

    rig.table().updateProperties().set(MetadataLimit.PROPERTY, Long.toString(limit)).commit();
    upkeep.run(steady, Set.of(Chore.EXPIRE));

    assertThat(metadataBytes()).isBetween(limit * 6 / 10, limit * 7 / 10);
    assertThat(SnapshotUtil.currentAncestorIds(rig.table())).hasSameSizeAs(rig.table().snapshots());
    assertThat(TableProgress.of(rig.table(), "live")).isEqualTo(last);
    assertThat(upkeep.run(steady, Set.of(Chore.EXPIRE))).isEmpty();
  }

  @Test
  void eachSnapshotKeepsItsOwnProgressForARollback() {
    Progress first = commit();
    long firstId = rig.table().currentSnapshot().snapshotId();
    Progress second = commit();
    long secondId = rig.table().currentSnapshot().snapshotId();
    commit();

    rig.table().manageSnapshots().rollbackTo(secondId).commit();
    assertThat(TableProgress.of(rig.table(), "live")).isEqualTo(second);
    assertThat(TestTables.rows(rig.table())).hasSize(3);

    Rollback.to(rig.catalog(), Rig.NAME.toString(), firstId);
    expireBehindAnotherEnginesCommits();
    assertThat(TableProgress.of(rig.table(), "live")).isEqualTo(first);
  }

  @Test
  void progressOutlivesItsManifestListAfterAnotherEnginesRollback() {
    Progress first = commit();
    var snapshot = rig.table().currentSnapshot();
    commit();

    rig.table().manageSnapshots().rollbackTo(snapshot.snapshotId()).commit();
    expireBehindAnotherEnginesCommits();

    assertThatThrownBy(() -> rig.table().io().newInputFile(snapshot.manifestListLocation()))
        .isInstanceOf(NotFoundException.class);
    assertThat(TableProgress.of(rig.table(), "live")).isEqualTo(first);
  }

  private void expireBehindAnotherEnginesCommits() {
    rig.table().newAppend().commit();
    rig.table().newAppend().commit();
    rig.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
  }

  /** Replaces a row and adds one, so that the summary also has Iceberg's entries for deletes. */
  private Progress commit() {
    List<OffsetRange> ranges = new ArrayList<>();
    Map<Integer, Long> times = new HashMap<>();
    Map<Integer, Long> leaders = new HashMap<>();
    Map<String, String> notes =
        new HashMap<>(Map.of("pipeline", "orders", "topics", TOPIC, "held-in", "orders.repair"));
    for (int partition = 0; partition < PARTITIONS; partition++) {
      long from = offsets.computeIfAbsent(partition, unused -> random.nextLong(1L << 32));
      ranges.add(new OffsetRange(TOPIC, partition, from, from + random.nextInt(100_000)));
      times.put(partition, Instant.parse("2026-03-02T10:00:00Z").toEpochMilli() + random.nextInt());
      leaders.put(partition, random.nextLong(100));
      notes.put("memory." + TOPIC + "." + partition, random.ints(8).boxed().toList().toString());
    }
    Map<String, Long> counts = new HashMap<>();
    Stream.of("read", "accepted", "held", "dead", "ignored", "late")
        .forEach(name -> counts.put(name, random.nextLong(1L << 36)));
    Advance advance =
        new Advance(
            Map.of(TOPIC, new TopicPosition("q1Sh-9_ISia_zwGINzRvyQ", 0, offsets)),
            ranges,
            counts,
            List.of(),
            Map.of("event-time." + TOPIC, times, "leader-epoch.0." + TOPIC, leaders),
            notes);
    ranges.forEach(range -> offsets.put(range.partition(), range.to()));
    version++;
    Batch batch =
        job.cut(advance, GenericRowData.of(0L, version), GenericRowData.of(version, version));
    job.commit(batch);
    return batch.progress();
  }

  /** Copies a real snapshot, since so many commits would take an hour. */
  private void repeatLastSnapshotUpTo(int count) {
    var table = SinkTables.operations(rig.table());
    TableMetadata base = table.current();
    ObjectNode json = JsonUtil.parse(TableMetadataParser.toJson(base), ObjectNode.class::cast);
    ObjectNode last = (ObjectNode) json.get("snapshots").get(base.snapshots().size() - 1);
    long id = last.get("snapshot-id").asLong();
    for (int sequence = base.snapshots().size() + 1; sequence <= count; sequence++) {
      ObjectNode copy = last.deepCopy().put("parent-snapshot-id", id);
      id = random.nextLong(Long.MAX_VALUE);
      json.withArray("snapshots").add(copy.put("snapshot-id", id).put("sequence-number", sequence));
      json.withArray("snapshot-log")
          .addObject()
          .put("timestamp-ms", base.lastUpdatedMillis())
          .put("snapshot-id", id);
    }
    json.put("current-snapshot-id", id).put("last-sequence-number", count);
    json.withObject("/refs/main").put("snapshot-id", id);
    table.commit(base, TableMetadataParser.fromJson(json));
  }

  private long metadataBytes() {
    Table table = rig.table();
    return table
        .io()
        .newInputFile(SinkTables.operations(table).current().metadataFileLocation())
        .getLength();
  }
}
