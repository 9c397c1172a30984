package io.tidewater.cli.migrate;

import io.tidewater.cli.migrate.StockSavepoint.Ending;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.operators.kafka.KafkaAccess;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Finds the offsets at which the old job's rows end, or says why they cannot be known. */
public final class HandoverOffsets {
  private static final String COMMITTED_CHECKPOINT = "flink.max-committed-checkpoint-id";

  // What Flink's Kafka source keeps in place of an offset until a partition's first record.
  private static final long FROM_EARLIEST = -2;
  private static final long FROM_GROUP = -3;

  private HandoverOffsets() {}

  /** Fails unless the table has just what the old job had read by the savepoint. */
  public static void requireToEndAt(Table table, StockSavepoint savepoint) {
    long committed = lastCommittedCheckpoint(table, savepoint);
    if (committed > savepoint.checkpoint()) {
      throw CommandException.failed(
          "The old job went on after this savepoint: that is checkpoint %d, and the table has checkpoint %d. A start from there would double rows. Stop the job with `flink stop`, and give that savepoint."
              .formatted(savepoint.checkpoint(), committed));
    }
    // The sink commits nothing for a checkpoint without rows, so a lower number is no fault.
    if (committed < savepoint.checkpoint() && savepoint.ending() == Ending.WENT_ON) {
      throw CommandException.failed(
          "The old job did not stop with this savepoint, and the table has no commit from it. A start from there could lose rows. Restore the job, stop it with `flink stop`, and give that savepoint.");
    }
  }

  /** The next offset to read, by topic and partition. */
  public static Map<String, Map<Integer, Long>> offsets(
      StockSavepoint savepoint, KafkaAccess kafka, @Nullable String group)
      throws InterruptedException {
    Map<String, Map<Integer, Long>> offsets = new TreeMap<>();
    try (Admin admin = kafka.admin()) {
      for (Map.Entry<TopicPartition, Long> entry : savepoint.offsets().entrySet()) {
        TopicPartition partition = entry.getKey();
        long offset = entry.getValue();
        offsets
            .computeIfAbsent(partition.topic(), unused -> new TreeMap<>())
            .put(
                partition.partition(),
                offset >= 0 ? offset : startOfUnread(partition, offset, admin, group));
      }
    } catch (ExecutionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw CommandException.failed(kafka + " cannot be queried: " + cause.getMessage(), e);
    }
    return offsets;
  }

  private static long lastCommittedCheckpoint(Table table, StockSavepoint savepoint) {
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      String id = snapshot.summary() == null ? null : snapshot.summary().get(COMMITTED_CHECKPOINT);
      // A drain commits its last rows under the highest number there is.
      if (id != null
          && !(savepoint.ending() == Ending.DRAINED && Long.parseLong(id) == Long.MAX_VALUE)) {
        return Long.parseLong(id);
      }
    }
    return -1;
  }

  private static long startOfUnread(
      TopicPartition partition, long rule, Admin admin, @Nullable String group)
      throws ExecutionException, InterruptedException {
    long earliest = offset(partition, OffsetSpec.earliest(), admin);
    if (rule == FROM_EARLIEST || earliest == offset(partition, OffsetSpec.latest(), admin)) {
      return earliest;
    }
    if (rule == FROM_GROUP && group != null) {
      OffsetAndMetadata committed =
          admin
              .listConsumerGroupOffsets(group)
              .partitionsToOffsetAndMetadata()
              .get()
              .get(partition);
      if (committed != null) {
        return committed.offset();
      }
    }
    throw CommandException.failed(
        "The old job has read no record of %s, so its savepoint has no offset there. %s"
            .formatted(
                partition,
                rule == FROM_GROUP && group == null
                    ? "It started at its consumer group's: name that with --group."
                    : "Restore the job, and stop it again once it has read one."));
  }

  private static long offset(TopicPartition partition, OffsetSpec spec, Admin admin)
      throws ExecutionException, InterruptedException {
    return admin.listOffsets(Map.of(partition, spec)).partitionResult(partition).get().offset();
  }
}
