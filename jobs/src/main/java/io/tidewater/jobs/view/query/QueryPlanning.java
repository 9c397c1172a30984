package io.tidewater.jobs.view.query;

import io.tidewater.jobs.view.query.plan.ColumnOrigins;
import io.tidewater.jobs.view.query.plan.KeyDerivation;
import io.tidewater.jobs.view.query.plan.QueryPlan;
import io.tidewater.jobs.view.query.plan.TimeLocality;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.sql.SqlColumns;
import io.tidewater.sinks.view.ViewColumns;
import io.tidewater.sinks.view.ViewProgress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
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
  private final Set<String> changing = new HashSet<>();
  private final Map<String, QuerySession> sessions = new HashMap<>();
  private final KeyDerivation keys = new KeyDerivation(name -> find(name).orElseThrow().key());
  private @Nullable RuntimeException catalogFailure;

  QueryPlanning(String sql, String view, Catalog catalog, Configuration flink) {
    this.text = new QueryText(sql);
    this.view = view;
    this.namespace = TableIdentifier.parse(view).namespace().toString();
    this.catalog = catalog;
    this.flink = flink;
  }

  ViewQuery plan(List<String> key) {
    PlannerSettings.check(flink);
    RefusedWords.check(text);
    QuerySession written = session(text);
    List<ReadableTable> inputs = written.inputs();
    if (inputs.isEmpty()) {
      throw new QueryException("The query reads no table", "Select from a table of the catalog");
    }
    inputs.forEach(input -> requireNoCycle(List.of(input.name()), new HashSet<>()));
    var unused = columnsOf(written);
    QueryText exact = withExactSums(written);
    planOf(exact).nodes().forEach(new RefusedOperators(text, keys)::check);
    QueryText settled = TieBreaking.settle(exact, planOf(exact), keys, this::planOf);
    QuerySession session = session(settled);
    QueryPlan plan = planOf(settled);
    ViewQuery query =
        new ViewQuery(
            settled.sql(),
            namespace,
            inputs,
            storedColumnsOf(session, plan),
            ResultKey.of(key, session.type().getFieldNames(), keys.of(plan.sink())),
            reachOf(plan, inputs));
    // Flink finds some faults only when it generates the code.
    return explaining(
        () -> {
          session.addToJob();
          return query;
        });
  }

  private Schema storedColumnsOf(QuerySession session, QueryPlan plan) {
    var unused = columnsOf(session);
    ColumnOrigins origins = new ColumnOrigins(name -> find(name).orElseThrow().columns());
    return SqlColumns.fromSql(session.type(), origins.of(plan, session.type().getFieldNames()));
  }

  private Schema columnsOf(QuerySession session) {
    return ResultColumns.of(
        session.type(),
        text,
        name ->
            session.inputs().stream().anyMatch(input -> input.columns().findField(name) != null));
  }

  private QueryText withExactSums(QuerySession written) {
    return !ExactSums.concern(
            text, planOf(text).nodes().stream().flatMap(node -> node.calls().stream()))
        ? text
        : explaining(
            () ->
                ExactSums.substitute(
                    text, (sql, probe) -> written.validate(sql, ExactSums.PROBE, probe)));
  }

  private @Nullable TimeReach reachOf(QueryPlan plan, List<ReadableTable> inputs) {
    return inputs.stream().anyMatch(input -> changing.contains(input.name()))
        ? null
        : TimeLocality.of(plan)
            .filter(found -> found.columns().size() == inputs.size())
            .map(found -> new TimeReach(found.columns(), found.reach(), found.isInResult()))
            .orElse(null);
  }

  private QueryPlan planOf(QueryText query) {
    return explaining(session(query)::plan);
  }

  private QuerySession session(QueryText query) {
    return sessions.computeIfAbsent(
        query.sql(),
        sql -> {
          StreamExecutionEnvironment environment =
              new StreamExecutionEnvironment(
                  new Configuration(flink)
                      .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING));
          return explaining(
              () ->
                  new QuerySession(
                      sql, namespace, this::find, environment, new UnusedEnds(environment)));
        });
  }

  private ReadableTable read(String name, Table table) {
    ReadableTable input = ReadableTable.of(name, table);
    if (!input.key().isEmpty() || table.schema().findField(ViewColumns.KEY) != null) {
      changing.add(name);
    }
    return input;
  }

  private Optional<ReadableTable> find(String name) {
    try {
      return tables.computeIfAbsent(
          name, unused -> Catalogs.find(catalog, name).map(table -> read(name, table)));
    } catch (RuntimeException e) {
      catalogFailure = e;
      throw e;
    }
  }

  private <T> T explaining(Supplier<T> planning) {
    try {
      return planning.get();
    } catch (QueryException worded) {
      throw worded;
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
