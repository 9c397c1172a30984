package io.tidewater.jobs.view.query;

import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.view.ViewKey;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * A view's query, which was planned against its inputs as they were then.
 *
 * @param sql as it runs, which is with exact sums and with its ties broken
 * @param namespace that of a table which the query names without one
 * @param columns of its result, as a table stores them
 * @param reach null unless its inputs only append, and it combines only rows that are near in time
 */
public record ViewQuery(
    String sql,
    String namespace,
    List<ReadableTable> inputs,
    Schema columns,
    ViewKey key,
    @Nullable TimeReach reach) {
  /**
   * Plans and checks a query.
   *
   * @param view the name of the view's table
   * @param key as the pipeline file gives it; empty if it does not
   * @param flink the pipeline's Flink options
   * @throws QueryException for any mistake in these
   */
  public static ViewQuery plan(
      String sql, List<String> key, String view, Catalog catalog, Configuration flink) {
    return PlannerThread.call(() -> new QueryPlanning(sql, view, catalog, flink).plan(key));
  }

  /** Adds the query to a job, as a stream or a batch according to the job's runtime mode. */
  public void addTo(StreamExecutionEnvironment environment, QueryEnds ends) {
    var unused =
        PlannerThread.call(
            () -> {
              new QuerySession(
                      sql,
                      namespace,
                      name ->
                          inputs.stream().filter(input -> input.name().equals(name)).findFirst(),
                      environment,
                      ends)
                  .storedAs(columns)
                  .addToJob();
              return true;
            });
  }
}
