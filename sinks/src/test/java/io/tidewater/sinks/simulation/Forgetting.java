package io.tidewater.sinks.simulation;

import io.tidewater.sinks.internal.lineage.SinkTables;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.JsonNode;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.SnapshotUtil;

/** What an engine forgets when it expires snapshots. */
enum Forgetting {
  /** As Iceberg's Java library does. */
  SNAPSHOTS,
  /** As PyIceberg does. */
  PARENT_IDS,
  /** The list of earlier metadata files, as if a hundred commits had followed. */
  METADATA_LOG,
  /** As Nessie does. */
  EVERYTHING;

  boolean keepsLog() {
    return this == SNAPSHOTS || this == PARENT_IDS;
  }

  void expireAllBut(int newest, Table table) {
    TableMetadata base = SinkTables.refresh(table);
    if (base.snapshots().size() > newest) {
      SinkTables.operations(table).commit(base, keeping(newest, base));
    }
  }

  TableMetadata keeping(int newest, TableMetadata table) {
    List<Long> kept =
        table.currentSnapshot() == null
            ? List.of()
            : SnapshotUtil.ancestorIds(table.currentSnapshot(), table::snapshot).stream()
                .limit(newest)
                .toList();
    List<Snapshot> expired =
        table.snapshots().stream().filter(each -> !kept.contains(each.snapshotId())).toList();
    ObjectNode json =
        JsonUtil.parse(
            TableMetadataParser.toJson(
                TableMetadata.buildFrom(table).removeSnapshots(expired).build()),
            ObjectNode.class::cast);
    for (JsonNode snapshot : json.path("snapshots")) {
      if ((this == PARENT_IDS || this == EVERYTHING)
          && !kept.contains(snapshot.path("parent-snapshot-id").asLong())) {
        ((ObjectNode) snapshot).remove("parent-snapshot-id");
      }
    }
    if (!keepsLog()) {
      json.putArray("metadata-log");
    }
    return TableMetadataParser.fromJson(json);
  }
}
