package io.tidewater.jobs.view.query;

import java.io.Serializable;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * How far apart in time the input rows can be that make one row of a query's result. Rows whose
 * time is null affect only each other.
 *
 * @param timeColumns for each input table, its top-level timestamp column
 * @param reach all input rows that decide whether one result row exists, and its values, lie within
 *     this of one another
 * @param isInResult whether equal result rows always come from within the reach of each other
 */
public record TimeReach(Map<String, String> timeColumns, Duration reach, boolean isInResult)
    implements Serializable {
  public TimeReach {
    // Saved state is found by this text, so its order must be the same in every process.
    timeColumns = Collections.unmodifiableMap(new TreeMap<>(timeColumns));
  }
}
