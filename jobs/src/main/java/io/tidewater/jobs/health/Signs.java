package io.tidewater.jobs.health;

import io.tidewater.jobs.Counts;
import io.tidewater.jobs.Standing;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.sinks.TombstoneTable;
import io.tidewater.sinks.upkeep.TableHealth;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Measures and judges all of a pipeline's signs. */
public final class Signs {
  private Signs() {}

  /**
   * The signs of the stream. Reads nothing.
   *
   * @param kafka null if it is not known
   */
  public static List<Sign> ofStream(Standing standing, @Nullable Footholds kafka, Instant now) {
    Pipeline pipeline = standing.pipeline();
    Map<String, Long> counts = standing.live().counts();
    long read = counts.getOrDefault(Counts.READ, 0L);
    StreamSigns signs = new StreamSigns(kafka, pipeline.checkpointInterval(), now);
    return List.of(
        signs.commitAge(standing.lastCommit().orElse(null)),
        signs.consumerLag(),
        signs.watermarkLag(
            standing.live().watermark(),
            standing.newestEvent().orElse(null),
            pipeline.eventTime().outOfOrderness().plus(pipeline.eventTime().idleAfter())),
        StreamSigns.repairBacklog(
            standing.ofRepair().backlog(),
            read,
            pipeline.rollup() != null || counts.getOrDefault(Counts.HELD, 0L) > 0),
        StreamSigns.deadLetterBacklog(standing.ofReplay().backlog(), read),
        signs.retentionOffsets(),
        signs.retentionTime());
  }

  /** The sign of data that is held back from {@code main}: for how long it has been. */
  public static Sign ofPublishing(Publication publication, Instant now) {
    Duration held = Duration.between(Objects.requireNonNullElse(publication.heldSince(), now), now);
    return Sign.of(
            "publish_held_ms",
            held.toMillis(),
            publication.isHolding() ? "held back for " + Sign.span(held) : "nothing held back")
        .warnIf(
            publication.isBlocked(),
            "New data is held back from main: " + publication.reason().orElse("") + ".",
            "See `tidewater publish`, and then give it --force, or mend the cause and give it --discard.");
  }

  /** The signs of those of the pipeline's tables that exist. Reads their manifests. */
  public static List<Sign> ofTables(Standing standing, Catalog catalog) {
    String name = standing.pipeline().table().name();
    List<Sign> signs = new ArrayList<>(of(name, standing.table(), false));
    if (TableSetup.hasTwoTables(standing.pipeline())) {
      signs.addAll(of(TableSetup.rowsTable(standing.pipeline()), standing.rowsTable(), false));
    }
    String tombstones = name + TombstoneTable.SUFFIX;
    TableIdentifier id = TableIdentifier.parse(tombstones);
    if (standing.table() != null && catalog.tableExists(id)) {
      signs.addAll(of(tombstones, catalog.loadTable(id), true));
    }
    return signs;
  }

  private static List<Sign> of(String name, @Nullable Table table, boolean isTombstones) {
    try {
      return table == null ? List.of() : TableSigns.of(name, TableHealth.of(table), isTombstones);
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(Signs.class).warn("Could not read the manifests of {}", name, e);
      return TableSigns.unreadable(name, e);
    }
  }
}
