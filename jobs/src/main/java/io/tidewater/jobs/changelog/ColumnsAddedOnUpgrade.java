package io.tidewater.jobs.changelog;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.TableScans;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;

/** The columns of a change log that a table of release 0.1 gains only when a job next starts. */
public final class ColumnsAddedOnUpgrade {
  private ColumnsAddedOnUpgrade() {}

  /** Those that the pipeline's rows have. Older rows have nulls there. */
  public static List<String> of(Pipeline pipeline) {
    List<Column> own = pipeline.target().rows().withColumns(List.of()).rowColumns();
    return Stream.of(
            SystemColumns.SOURCE_CHANGE, SystemColumns.SOURCE_TABLE, SystemColumns.SOURCE_NAME)
        .filter(own::contains)
        .map(Column::name)
        .toList();
  }

  /** The table as if it had them, for work that must not change it. */
  public static Table in(Table table, Pipeline pipeline) {
    return TableScans.withTextColumns(table, of(pipeline));
  }
}
