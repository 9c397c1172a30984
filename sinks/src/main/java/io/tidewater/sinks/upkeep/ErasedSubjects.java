package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.erasure.Bans;
import io.tidewater.sinks.internal.erasure.Secret;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/** The subjects that were erased from a table. For use by one thread. */
public final class ErasedSubjects {
  private final Bans bans;

  private ErasedSubjects(Bans bans) {
    this.bans = bans;
  }

  /**
   * Reads them from the table as it was last refreshed.
   *
   * @throws io.tidewater.sinks.TableConflictException if there are some, and the secret is not the
   *     one they were erased with
   */
  public static ErasedSubjects of(Table table, String secret) {
    return new ErasedSubjects(Bans.of(table.name(), table.properties(), new Secret(secret)));
  }

  /** Whether there are none. */
  public boolean isEmpty() {
    return bans.fieldIds().isEmpty();
  }

  /** Tells the rows that hold one. The columns have the table's field ids. */
  public Predicate<RowData> in(Schema rowColumns) {
    return bans.inRows(rowColumns);
  }

  /** How many erasures a table has seen. That takes no secret. */
  public static long erasuresOf(Table table) {
    return Bans.generation(table.properties());
  }
}
