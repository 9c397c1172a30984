package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.settings.ErasureSecret;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;

/** The subjects that were erased from a table. For use by one thread. */
public final class ErasedSubjects {
  private final BannedSubjects bans;

  private ErasedSubjects(BannedSubjects bans) {
    this.bans = bans;
  }

  /**
   * Reads them from the table as it was last refreshed.
   *
   * @throws io.tidewater.sinks.TableConflictException if there are some, and the secret is not the
   *     one they were erased with
   */
  public static ErasedSubjects of(Catalog catalog, Table table, String secret) {
    return new ErasedSubjects(
        BannedSubjects.of(table, catalog::loadTable, new ErasureSecret(secret)));
  }

  /** Only those that were erased by one of these columns. */
  public ErasedSubjects within(Set<Integer> fieldIds) {
    return new ErasedSubjects(bans.within(fieldIds));
  }

  /** Gives a row as the table would hold it: without the fields of {@code _extra} that name one. */
  public UnaryOperator<RowData> scrubbing(Schema rowColumns) {
    return bans.scrubbingRows(rowColumns);
  }

  /** Whether there are none. */
  public boolean isEmpty() {
    return bans.fieldIds().isEmpty();
  }

  /** Whether this text, which need not fit the column, is one that was erased by it. */
  public boolean hasText(int fieldId, String text) {
    return bans.hasText(fieldId, text);
  }

  /** Tells the rows that hold one. The columns have the table's field ids. */
  public Predicate<RowData> in(Schema rowColumns) {
    return bans.inRows(rowColumns);
  }

  /** How many erasures a table has seen. That takes no secret. */
  public static long erasuresOf(Table table) {
    return BannedSubjects.generation(table.properties());
  }
}
