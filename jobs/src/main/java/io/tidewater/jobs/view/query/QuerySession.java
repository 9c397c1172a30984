package io.tidewater.jobs.view.query;

import io.tidewater.jobs.view.query.plan.PlanNode;
import io.tidewater.jobs.view.query.plan.PlanTerm;
import io.tidewater.jobs.view.query.plan.QueryPlan;
import io.tidewater.jobs.view.query.runtime.ExactAggregate;
import io.tidewater.jobs.view.query.runtime.NanGuard;
import io.tidewater.jobs.view.query.runtime.SingleRow;
import io.tidewater.sinks.changes.ReadableTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** A query in Flink's planner, for one job. It is a stream or a batch, as the job is. */
final class QuerySession {
  private static final RowType ONE =
      RowType.of(new LogicalType[] {new IntType()}, new String[] {"one"});

  private final StreamExecutionEnvironment environment;
  private final QueryEnds ends;
  private final boolean isBatch;
  private final StreamTableEnvironment planner;
  private final InputCatalog catalog;
  private final RowType type;
  private final StreamStatementSet insert;
  private @Nullable QueryPlan plan;

  @SuppressWarnings("deprecation") // Its successor takes only options, and this catalog holds code.
  QuerySession(
      String sql,
      String namespace,
      Function<String, Optional<ReadableTable>> tables,
      StreamExecutionEnvironment environment,
      QueryEnds ends) {
    this.environment = environment;
    this.ends = ends;
    this.isBatch =
        environment.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
            == RuntimeExecutionMode.BATCH;
    this.planner =
        StreamTableEnvironment.create(
            environment,
            EnvironmentSettings.newInstance()
                .withConfiguration(PlannerSettings.of(environment.getConfiguration(), isBatch))
                .build());
    PlannerSettings.isolate(planner.getConfig(), environment.getConfiguration());
    this.catalog = new InputCatalog(namespace, tables, ends, isBatch);
    planner.registerCatalog(InputCatalog.NAME, catalog);
    planner.useCatalog(InputCatalog.NAME);
    planner.loadModule(InputCatalog.NAME, catalog.asModule());
    for (ExactAggregate.Statistic statistic : ExactAggregate.Statistic.values()) {
      planner.createTemporarySystemFunction(statistic.exactName(), new ExactAggregate(statistic));
    }
    Table query = planner.sqlQuery(sql);
    this.type = (RowType) query.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
    catalog.setResult(type);
    this.insert = planner.createStatementSet().addInsert("`" + InputCatalog.RESULT + "`", query);
  }

  /** Has the result come in these columns, and not in those that its SQL types suggest. */
  QuerySession storedAs(Schema columns) {
    catalog.setStored(columns);
    return this;
  }

  RowType type() {
    return type;
  }

  List<ReadableTable> inputs() {
    return catalog.inputs();
  }

  /** Flink's compiled plan of a stream. */
  QueryPlan plan() {
    if (plan == null) {
      plan = new QueryPlan(insert.compilePlan().asJsonString());
      if (!MiniBatches.suit(plan)) {
        planner.getConfig().set(ExecutionConfigOptions.TABLE_EXEC_MINIBATCH_ENABLED, false);
        plan = new QueryPlan(insert.compilePlan().asJsonString());
      }
    }
    return plan;
  }

  /** Validates another query over the same tables, which calls one more function. */
  void validate(String sql, String name, ScalarFunction function) {
    planner.createTemporarySystemFunction(name, function);
    var unused = planner.sqlQuery(sql);
  }

  /** Call it once. */
  void addToJob() {
    if (isBatch || plan().nodes().stream().noneMatch(QuerySession::needsAPart)) {
      insert.attachAsDataStream();
      return;
    }
    // The first two have rows that no input gives, and which must come as part of a step.
    for (PlanNode node : plan().nodes()) {
      if (node.isGlobalAggregate()) {
        plan().replaceWithScan(node, withItsOneRow(node));
      } else if (node.kind().equals("values")) {
        plan().replaceValues(node, catalog.addPart(ONE, SingleRow.ofNulls(ONE, ends.steps())));
      } else if (!node.floatingOrder().isEmpty()) {
        RowType row = new RowType(node.input().fields());
        DataStream<RowData> guarded = NanGuard.of(rowsOf(node.input()), row, node.floatingOrder());
        plan().replaceWithScan(node.input(), catalog.addPart(row, guarded));
      }
    }
    environment.addOperator(translate(plan().sink()));
  }

  private static boolean needsAPart(PlanNode node) {
    return node.isGlobalAggregate()
        || node.kind().equals("values")
        || !node.floatingOrder().isEmpty();
  }

  @SuppressWarnings("unchecked") // All of the planner's operators give rows.
  private DataStream<RowData> rowsOf(PlanNode node) {
    return new DataStream<>(environment, (Transformation<RowData>) translate(node));
  }

  private String withItsOneRow(PlanNode aggregate) {
    List<PlanTerm> calls = aggregate.calls();
    List<Integer> counts =
        IntStream.range(0, calls.size())
            .filter(i -> calls.get(i).function().equals("COUNT"))
            .boxed()
            .toList();
    RowType row = new RowType(aggregate.fields());
    return catalog.addPart(row, SingleRow.of(rowsOf(aggregate), row, counts, ends.steps()));
  }

  private Transformation<?> translate(PlanNode last) {
    Planner inner = ((TableEnvironmentImpl) planner).getPlanner();
    try {
      return inner
          .translatePlan(inner.loadPlan(PlanReference.fromJsonString(plan().upTo(last))))
          .get(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
