package io.tidewater.cli.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.Counts;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import java.time.Instant;
import java.util.Objects;
import org.apache.iceberg.Snapshot;

/** The status for programs. Fields may be added, but never renamed or removed. */
public final class StatusJson {

  private StatusJson() {}

  /** One line of JSON. */
  public static String of(Status status) {
    Progress progress = status.progress();
    Snapshot snapshot = status.snapshot();
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("table", status.table());
    json.put("metadata_location", status.metadataLocation());
    json.put("snapshot_id", snapshot == null ? null : snapshot.snapshotId());
    json.put(
        "committed_at",
        snapshot == null ? null : Instant.ofEpochMilli(snapshot.timestampMillis()).toString());
    json.put("watermark", Objects.toString(progress.watermark(), null));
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
    ObjectNode counts = json.putObject("counts");
    Counts.ALL.forEach(name -> counts.put(name, status.count(name)));
    ArrayNode gaps = json.putArray("gaps");
    for (OffsetRange gap : progress.gaps()) {
      gaps.addObject()
          .put("topic", gap.topic())
          .put("partition", gap.partition())
          .put("from", gap.from())
          .put("to", gap.to());
    }
    return json.toString();
  }
}
