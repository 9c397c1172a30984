package io.tidewater.jobs.view.query;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.sql.SqlColumns;
import io.tidewater.sinks.view.ViewKey;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * A view's query, which was planned against its inputs as they were then.
 *
 * @param namespace that of a table which the query names without one
 * @param columns of its result, as a table stores them
 */
public record ViewQuery(
    String sql, String namespace, List<ReadableTable> inputs, Schema columns, ViewKey key) {
  /**
   * Plans and checks a query.
   *
   * @param view the name of the view's table
   * @param key as the pipeline file gives it; empty if it does not
   * @param flink the pipeline's Flink options
   */
  public static ViewQuery plan(
      String sql, List<String> key, String view, Catalog catalog, Configuration flink) {
    String namespace = TableIdentifier.parse(view).namespace().toString();
    QuerySession session =
        new QuerySession(
            sql,
            namespace,
            name -> Catalogs.find(catalog, name).map(table -> ReadableTable.of(name, table)),
            new StreamExecutionEnvironment(flink),
            QueryEnds.NONE);
    var unused = session.planAsJson();
    return new ViewQuery(
        sql,
        namespace,
        session.inputs(),
        SqlColumns.fromSql(session.type()),
        new ViewKey(key, false));
  }

  /** Adds the query to a job, as a stream or a batch according to the job's runtime mode. */
  public void addTo(StreamExecutionEnvironment environment, QueryEnds ends) {
    new QuerySession(
            sql,
            namespace,
            name -> inputs.stream().filter(input -> input.name().equals(name)).findFirst(),
            environment,
            ends)
        .addToJob();
  }
}
