package io.tidewater.jobs.many.status;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Table;

/**
 * The snapshots at which a pipeline's tables had all read their topics up to one checkpoint, if
 * there are any.
 */
public sealed interface ConsistentSet {
  /**
   * The newest such snapshots.
   *
   * @param at when the job took the checkpoint
   * @param snapshots by table, the id of the newest snapshot with what the live job had committed
   *     then
   * @param leftOut the tables that exist, and had no part in that checkpoint
   * @param isNewest whether none of the tables has a later commit of the live job
   */
  record Found(Instant at, Map<String, Long> snapshots, List<String> leftOut, boolean isNewest)
      implements ConsistentSet {}

  /** There is none, for the reason in these sentences. */
  record None(String reason) implements ConsistentSet {}

  /**
   * Looks for it on the tables' {@code main}.
   *
   * @param retired those of the tables whose topics are gone, which a later run does not open
   */
  static ConsistentSet of(Map<String, Table> tables, Set<String> retired) {
    List<BatchCursor> cursors = new ArrayList<>();
    for (Map.Entry<String, Table> table : new TreeMap<>(tables).entrySet()) {
      try {
        cursors.add(new BatchCursor(table.getKey(), table.getValue()));
      } catch (RuntimeException e) {
        return unreadable(table.getKey());
      }
    }
    return new CutSearch(cursors, retired).run();
  }

  /** None, because of this table. */
  static ConsistentSet unreadable(String table) {
    return new None("The progress of table %s cannot be read.".formatted(table));
  }
}
