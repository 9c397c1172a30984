package io.tidewater.jobs.view.query;

import io.tidewater.sinks.changes.ReadableTable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.types.logical.RowType;

/** A query in Flink's planner, for one job. It is a stream or a batch, as the job is. */
final class QuerySession {
  private static final long MINI_BATCH_ROWS = 20_000;

  private final InputCatalog catalog;
  private final RowType type;
  private final StreamStatementSet insert;
  private final TableConfig config;

  @SuppressWarnings("deprecation") // Its successor takes only options, and this catalog holds code.
  QuerySession(
      String sql,
      String namespace,
      Function<String, Optional<ReadableTable>> tables,
      StreamExecutionEnvironment environment,
      QueryEnds ends) {
    boolean isBatch =
        environment.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
            == RuntimeExecutionMode.BATCH;
    StreamTableEnvironment planner =
        StreamTableEnvironment.create(
            environment,
            EnvironmentSettings.newInstance()
                .withConfiguration(settings(environment, isBatch))
                .build());
    this.config = planner.getConfig();
    this.catalog = new InputCatalog(namespace, tables, ends, isBatch);
    planner.registerCatalog(InputCatalog.NAME, catalog);
    planner.useCatalog(InputCatalog.NAME);
    Table query = planner.sqlQuery(sql);
    this.type = (RowType) query.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
    catalog.setResult(type);
    this.insert = planner.createStatementSet().addInsert("`" + InputCatalog.RESULT + "`", query);
  }

  RowType type() {
    return type;
  }

  List<ReadableTable> inputs() {
    return catalog.inputs();
  }

  /** Flink's compiled plan. */
  String planAsJson() {
    return insert.compilePlan().asJsonString();
  }

  void addToJob() {
    if (config.get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH
        && !MiniBatches.suit(planAsJson())) {
      config.set(ExecutionConfigOptions.TABLE_EXEC_MINIBATCH_ENABLED, false);
    }
    insert.attachAsDataStream();
  }

  private static Configuration settings(StreamExecutionEnvironment environment, boolean isBatch) {
    Configuration settings = new Configuration();
    settings.set(TableConfigOptions.LOCAL_TIME_ZONE, "UTC");
    if (!isBatch) {
      // A barrier ends a mini-batch too, so this delays nothing.
      settings.set(ExecutionConfigOptions.TABLE_EXEC_MINIBATCH_ENABLED, true);
      settings.set(
          ExecutionConfigOptions.TABLE_EXEC_MINIBATCH_ALLOW_LATENCY, Duration.ofSeconds(5));
      settings.set(ExecutionConfigOptions.TABLE_EXEC_MINIBATCH_SIZE, MINI_BATCH_ROWS);
    }
    environment
        .getConfiguration()
        .toMap()
        .forEach(
            (name, value) -> {
              if (name.startsWith("table.")) {
                settings.setString(name, value);
              }
            });
    settings.set(
        ExecutionOptions.RUNTIME_MODE,
        isBatch ? RuntimeExecutionMode.BATCH : RuntimeExecutionMode.STREAMING);
    settings.set(ExecutionConfigOptions.IDLE_STATE_RETENTION, Duration.ZERO);
    return settings;
  }
}
