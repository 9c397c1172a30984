package io.tidewater.jobs;

import io.tidewater.operators.source.ResumePoint;
import io.tidewater.operators.source.TopicOffsets;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.watermarks.PartitionWatermark;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;

/** Tells the source where the table stands. */
record TableResume(Map<String, String> catalog, String table) implements ResumePoint.Lookup {

  @Override
  public ResumePoint find() {
    Progress progress;
    try (OpenCatalog open = Catalogs.open(catalog)) {
      progress =
          TableProgress.of(
              open.catalog().loadTable(TableIdentifier.parse(table)), TableProgress.LIVE);
    }
    Map<String, TopicOffsets> topics = new HashMap<>();
    progress
        .topics()
        .forEach(
            (name, topic) ->
                topics.put(name, new TopicOffsets(topic.id(), topic.epoch(), topic.offsets())));
    Instant watermark = progress.watermark();
    return new ResumePoint(
        topics, watermark == null ? PartitionWatermark.NONE : watermark.toEpochMilli());
  }

  // The catalog's properties may hold secrets.
  @Override
  public String toString() {
    return table;
  }
}
