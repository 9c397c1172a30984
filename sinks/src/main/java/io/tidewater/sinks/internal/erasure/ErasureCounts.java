package io.tidewater.sinks.internal.erasure;

import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.PropertyUtil;

/**
 * How a table tells its views of erasures, by a number that only rises. An erasure that is merely
 * repeated does not count, so a view that has followed the first one is still level with the table.
 */
public final class ErasureCounts {
  private ErasureCounts() {}

  /** The number up to which the table's live rows are free of erased subjects. */
  public static long done(Map<String, String> properties) {
    return Math.min(BannedSubjects.swept(properties), effective(properties))
        + ViewRecord.purges(properties);
  }

  /** What {@link #done} will be once the erasures that have begun are over. */
  public static long begun(Map<String, String> properties) {
    return effective(properties) + ViewRecord.purges(properties);
  }

  /** Makes the latest erasure count, because it has met a subject that was banned before. */
  public static void markEffective(Table table) {
    long generation = BannedSubjects.generation(table.properties());
    if (effective(table.properties()) < generation) {
      table.updateProperties().set(BanRecord.EFFECTIVE, Long.toString(generation)).commit();
    }
  }

  static long effective(Map<String, String> properties) {
    return PropertyUtil.propertyAsLong(
        properties, BanRecord.EFFECTIVE, BannedSubjects.generation(properties));
  }
}
