package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.internal.lineage.SinkTables;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/**
 * Keeps a stream that commits without a pause from starving maintenance. Maintenance that keeps
 * losing asks for a turn in a table property, and each committer then pauses once, for a bounded
 * time.
 */
public final class MaintenanceTurns {
  /** {@code <id>:<milliseconds>} while maintenance asks for a turn. Its commit removes this. */
  public static final String PROPERTY = "tidewater.upkeep.turn";

  private static final long LONGEST_MILLIS = 10_000;
  private static final long BETWEEN_LOOKS_MILLIS = 20;

  private final Table table;
  private String given = "";

  public MaintenanceTurns(Table table) {
    this.table = table;
  }

  /**
   * Asks the table's committers to pause for this long, or until the next commit of maintenance.
   */
  public static void ask(Table table, Duration duration) {
    table
        .updateProperties()
        .set(PROPERTY, RandomIds.next() + ":" + Math.min(duration.toMillis(), LONGEST_MILLIS))
        .commit();
  }

  /** The newest metadata, after any turn that is asked for. */
  public TableMetadata headOnceFree() {
    TableMetadata head = SinkTables.refresh(table);
    String asked = head.property(PROPERTY, given);
    if (asked.equals(given) || !asked.matches("\\w+:\\d{1,5}")) {
      return head;
    }
    given = asked;
    long millis = Math.min(Long.parseLong(asked.substring(asked.indexOf(':') + 1)), LONGEST_MILLIS);
    long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (asked.equals(head.property(PROPERTY, ""))
        && System.nanoTime() - end < 0
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(
          TimeUnit.MILLISECONDS.toNanos(Math.max(BETWEEN_LOOKS_MILLIS, millis / 20)));
      head = SinkTables.refresh(table);
    }
    return head;
  }
}
