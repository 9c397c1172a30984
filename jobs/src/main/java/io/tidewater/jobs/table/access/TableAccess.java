package io.tidewater.jobs.table.access;

import java.io.Serializable;
import java.util.function.Function;
import org.apache.iceberg.Table;

/** A way for a task to reach a table. */
public interface TableAccess extends Serializable {
  /** Works with the table as it is now. The work must not keep it. */
  <T> T with(Function<Table, T> work);
}
