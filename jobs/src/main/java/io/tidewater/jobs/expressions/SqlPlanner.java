package io.tidewater.jobs.expressions;

import io.tidewater.operators.decode.Column;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluatorFactory;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * Has Flink's planner check an expression and generate its code.
 *
 * <p>The planner gives its factory of evaluators only to a function in a query, so one trivial
 * query is planned, and the factory is kept. All planning happens on one thread, which keeps the
 * planner's thread-local state off Flink's threads. When it has been idle for a while, it ends and
 * frees all.
 */
final class SqlPlanner {
  /** An expression's own type, and its code. */
  record Planned(LogicalType type, ExpressionEvaluator evaluator) {}

  private static final long STACK_BYTES = 64 << 20;
  private static final long IDLE_SECONDS = 30;
  private static final ThreadLocal<SqlPlanner> CURRENT = ThreadLocal.withInitial(SqlPlanner::new);
  private static final ThreadLocal<@Nullable ExpressionEvaluatorFactory> OFFERED =
      new ThreadLocal<>();
  private static final ExecutorService THREAD =
      new ThreadPoolExecutor(
          0, 1, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), SqlPlanner::newThread);

  private final TableEnvironment tables;
  private final ExpressionEvaluatorFactory evaluators;

  private SqlPlanner() {
    Configuration settings = new Configuration();
    settings.set(TableConfigOptions.LOCAL_TIME_ZONE, "UTC");
    // Or else a cluster's own settings could change what a cast gives.
    settings.setString("table.exec.legacy-cast-behaviour", "DISABLED");
    tables = TableEnvironment.create(settings);
    tables.createTemporarySystemFunction("tidewater_probe", Probe.class);
    RuntimeException failure = null;
    try {
      var unused = tables.explainSql("SELECT tidewater_probe()");
    } catch (RuntimeException e) {
      failure = e;
    }
    ExpressionEvaluatorFactory offered = OFFERED.get();
    if (offered == null) {
      throw new IllegalStateException("Flink's planner gave no factory of evaluators", failure);
    }
    evaluators = offered;
  }

  /** Ends the planning as soon as it has the factory. Flink needs it to be public. */
  public static final class Probe extends ScalarFunction implements SpecializedFunction {
    private static final long serialVersionUID = 1L;

    public boolean eval() {
      return true;
    }

    @Override
    public UserDefinedFunction specialize(SpecializedContext context) {
      OFFERED.set(context);
      throw new CancellationException();
    }
  }

  static Planned plan(String sql, List<Column> inputs) throws ExpressionException {
    try {
      return CompletableFuture.supplyAsync(() -> CURRENT.get().attempt(sql, inputs), THREAD)
          .join()
          .get();
    } catch (CompletionException e) {
      throw new IllegalStateException(
          "Flink's SQL planner could not be started. Expressions need flink-table-planner-loader, flink-table-api-java-uber and flink-table-runtime in Flink's lib folder.",
          e.getCause());
    }
  }

  private interface Outcome {
    Planned get() throws ExpressionException;
  }

  private Outcome attempt(String sql, List<Column> inputs) {
    try {
      DataTypes.Field[] fields =
          inputs.stream()
              .map(
                  column ->
                      DataTypes.FIELD(
                          column.name(), DataTypes.of(SqlTypes.of(column.type())).toInternal()))
              .toArray(DataTypes.Field[]::new);
      LogicalType type = typeOf(sql, fields).copy(true);
      // Flink cannot open an evaluator that returns its own class of strings.
      DataType result =
          type.is(LogicalTypeFamily.CHARACTER_STRING)
              ? DataTypes.of(type).bridgedTo(byte[].class)
              : DataTypes.of(type).toInternal();
      Planned planned = new Planned(type, evaluators.createEvaluator(sql, result, fields));
      return () -> planned;
    } catch (RuntimeException | StackOverflowError e) {
      return () -> {
        throw PlannerFaults.explain(e);
      };
    }
  }

  private LogicalType typeOf(String sql, DataTypes.Field[] fields) {
    Schema.Builder schema = Schema.newBuilder();
    // Longer than any of them, so it is a new name.
    StringBuilder result = new StringBuilder("_");
    for (DataTypes.Field field : fields) {
      schema.column(field.getName(), field.getDataType());
      result.append(field.getName());
    }
    schema.columnByExpression(result.toString(), sql);
    return tables
        .from(TableDescriptor.forConnector("none").schema(schema.build()).build())
        .getResolvedSchema()
        .getColumnDataTypes()
        .get(fields.length)
        .getLogicalType();
  }

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(null, work, "tidewater-sql-planner", STACK_BYTES);
    thread.setDaemon(true);
    thread.setContextClassLoader(SqlPlanner.class.getClassLoader());
    return thread;
  }
}
