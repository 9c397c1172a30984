package io.tidewater.cli.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.jobs.status.Losses;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.progress.Counts;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The status for programs. Fields may be added, but never renamed or removed. */
public final class StatusJson {

  private StatusJson() {}

  /** One line of JSON, without the health fields if {@code health} is null. */
  public static String of(PipelineProgress pipelineProgress, @Nullable HealthStatus health) {
    return objectOf(pipelineProgress, health).toString();
  }

  static ObjectNode objectOf(PipelineProgress pipelineProgress, @Nullable HealthStatus health) {
    ObjectNode json =
        ofTable(pipelineProgress.pipeline().target().table().name(), pipelineProgress.table());
    json.put("watermark", Objects.toString(pipelineProgress.live().watermark(), null));
    putPosition(pipelineProgress, json);
    putCounts(pipelineProgress.live().counts(), json.putObject("counts"));
    json.put("held_back_by", pipelineProgress.heldBackBy().orElse(null));
    pipelineProgress.idlePartitions().forEach(json.putArray("idle_partitions")::add);
    PipelineProgress.Spread disorder = pipelineProgress.disorder();
    json.putObject("lateness_ms")
        .put("p50", disorder.p50().toMillis())
        .put("p99", disorder.p99().toMillis())
        .put("max", disorder.max().toMillis());
    putSideJob(pipelineProgress.ofRepair(), json.putObject("repair"));
    putSideJob(pipelineProgress.ofReplay(), json.putObject("replay"));
    Target target = pipelineProgress.pipeline().target();
    if (target.isDerived()) {
      String rows = target.rowsTable().role().word();
      json.put(rows + "_table", target.rowsTable().name());
      json.put(rows + "_metadata_location", metadataLocation(pipelineProgress.rowsTable()));
    }
    putCounts(pipelineProgress.backfill().counts(), json.putObject("backfill"));
    Publication.of(pipelineProgress)
        .ifPresent(
            publication -> json.set("publish", PublishStatus.json(pipelineProgress, publication)));
    LossStatus.put(new Losses(pipelineProgress), json);
    NoticeStatus.put(pipelineProgress, json);
    if (health != null) {
      health.put(json);
    }
    return json;
  }

  static void putPosition(PipelineProgress pipelineProgress, ObjectNode json) {
    Progress progress = pipelineProgress.live();
    ObjectNode offsets = json.putObject("offsets");
    ObjectNode epochs = json.putObject("epochs");
    progress
        .topics()
        .forEach(
            (name, topic) -> {
              ObjectNode partitions = offsets.putObject(name);
              topic
                  .offsets()
                  .forEach((partition, offset) -> partitions.put(partition.toString(), offset));
              epochs.put(name, topic.epoch());
            });
    ArrayNode gaps = json.putArray("gaps");
    for (OffsetRange gap : new Losses(pipelineProgress).gaps()) {
      gaps.addObject()
          .put("topic", gap.topic())
          .put("partition", gap.partition())
          .put("from", gap.from())
          .put("to", gap.to());
    }
  }

  private static void putSideJob(PipelineProgress.SideJob job, ObjectNode json) {
    putCounts(job.counts(), json);
    json.put("backlog", job.backlog());
  }

  static void putCounts(Map<String, Long> counts, ObjectNode json) {
    Counts.ALL.forEach(name -> json.put(name, 0L));
    counts.forEach(json::put);
  }

  static ObjectNode ofTable(String name, @Nullable Table table) {
    Snapshot snapshot = table == null ? null : table.currentSnapshot();
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("table", name);
    json.put("metadata_location", metadataLocation(table));
    json.put("snapshot_id", snapshot == null ? null : snapshot.snapshotId());
    json.put(
        "committed_at",
        snapshot == null ? null : Instant.ofEpochMilli(snapshot.timestampMillis()).toString());
    return json;
  }

  private static @Nullable String metadataLocation(@Nullable Table table) {
    return table == null
        ? null
        : ((HasTableOperations) table).operations().current().metadataFileLocation();
  }
}
