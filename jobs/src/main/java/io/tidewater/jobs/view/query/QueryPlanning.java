package io.tidewater.jobs.view.query;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.view.ViewKey;
import io.tidewater.sinks.view.ViewProgress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** Plans a query once, and refuses it if a view could not keep it right. */
final class QueryPlanning {
  private final QueryText text;
  private final String view;
  private final String namespace;
  private final Catalog catalog;
  private final Configuration flink;
  private final Map<String, Optional<ReadableTable>> tables = new HashMap<>();
  private @Nullable RuntimeException catalogFailure;

  QueryPlanning(String sql, String view, Catalog catalog, Configuration flink) {
    this.text = new QueryText(sql);
    this.view = view;
    this.namespace = TableIdentifier.parse(view).namespace().toString();
    this.catalog = catalog;
    this.flink = flink;
  }

  ViewQuery plan(List<String> key) {
    QuerySession session = explaining(() -> session(text.sql()));
    List<ReadableTable> inputs = session.inputs();
    if (inputs.isEmpty()) {
      throw new QueryException("The query reads no table", "Select from a table of the catalog");
    }
    inputs.forEach(input -> requireNoCycle(List.of(input.name()), new HashSet<>()));
    Schema columns =
        ResultColumns.of(
            session.type(),
            text,
            name -> inputs.stream().anyMatch(input -> input.columns().findField(name) != null));
    var unused = explaining(session::planAsJson);
    for (String column : key) {
      if (columns.asStruct().field(column) == null) {
        throw new QueryException(
            QueryException.Subject.KEY,
            "view.key names " + column + ", which is not a column of the query's result",
            "Choose from " + String.join(", ", session.type().getFieldNames()));
      }
    }
    return new ViewQuery(text.sql(), namespace, inputs, columns, new ViewKey(key, false), null);
  }

  private QuerySession session(String sql) {
    return new QuerySession(
        sql, namespace, this::find, new StreamExecutionEnvironment(flink), QueryEnds.NONE);
  }

  private Optional<ReadableTable> find(String name) {
    try {
      return tables.computeIfAbsent(
          name, unused -> Catalogs.find(catalog, name).map(table -> ReadableTable.of(name, table)));
    } catch (RuntimeException e) {
      catalogFailure = e;
      throw e;
    }
  }

  private <T> T explaining(Supplier<T> planning) {
    try {
      return planning.get();
    } catch (RuntimeException | StackOverflowError | AssertionError e) {
      // A catalog that cannot be reached is no mistake in the query.
      if (catalogFailure != null) {
        throw catalogFailure;
      }
      QueryException fault = QueryFaults.explain(e, text, namespace);
      throw fault.missingTable().equals(Optional.of(view)) ? cycle(List.of(view)) : fault;
    }
  }

  private void requireNoCycle(List<String> path, Set<String> seen) {
    String last = path.get(path.size() - 1);
    if (last.equals(view)) {
      throw cycle(path);
    }
    if (seen.add(last)) {
      Catalogs.find(catalog, last)
          .flatMap(ViewProgress::of)
          .ifPresent(
              progress ->
                  progress
                      .inputs()
                      .keySet()
                      .forEach(
                          input ->
                              requireNoCycle(
                                  Stream.concat(path.stream(), Stream.of(input)).toList(), seen)));
    }
  }

  private QueryException cycle(List<String> path) {
    return new QueryException(
            "The query reads "
                + String.join(", which is a view of ", path)
                + ", which is this view's own table",
            "Read other tables, or give this view another table.name")
        .at(text.mentionOf(TableIdentifier.parse(path.get(0)).name()));
  }
}
