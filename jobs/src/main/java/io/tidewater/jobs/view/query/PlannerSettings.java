package io.tidewater.jobs.view.query;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;

/** The planner's options. A pipeline may set only those that cannot change a result. */
final class PlannerSettings {
  private static final long MINI_BATCH_ROWS = 20_000;
  private static final List<String> HARMLESS =
      List.of(
          "table.exec.mini-batch.",
          "table.exec.rank.topn-cache-size",
          "table.exec.resource.",
          "table.exec.sort.",
          "table.exec.spill-compression.",
          "table.generated-code.",
          "table.optimizer.agg-phase-strategy");

  private PlannerSettings() {}

  static void check(Configuration flink) {
    for (String name : new TreeSet<>(flink.keySet())) {
      if (name.startsWith("table.") && !isHarmless(name)) {
        throw new QueryException(
            QueryException.Subject.FLINK_OPTIONS,
            "A view cannot take the Flink option "
                + name
                + ", which "
                + (name.equals(ExecutionConfigOptions.IDLE_STATE_RETENTION.key())
                    ? "lets state expire, so that later changes would be wrong"
                    : "could change its rows"),
            name.equals(TableConfigOptions.LOCAL_TIME_ZONE.key())
                ? "Remove it. A query runs in UTC, and CONVERT_TZ gives the time in another zone"
                : "Remove it");
      }
    }
  }

  static Configuration of(ReadableConfig job, boolean isBatch) {
    Configuration settings = new Configuration();
    if (isBatch) {
      // An adaptive join is completed by a scheduler that only the planner's own jobs are given.
      settings.set(
          OptimizerConfigOptions.TABLE_OPTIMIZER_ADAPTIVE_BROADCAST_JOIN_STRATEGY,
          OptimizerConfigOptions.AdaptiveBroadcastJoinStrategy.NONE);
      settings.set(
          OptimizerConfigOptions.TABLE_OPTIMIZER_ADAPTIVE_SKEWED_JOIN_OPTIMIZATION_STRATEGY,
          OptimizerConfigOptions.AdaptiveSkewedJoinOptimizationStrategy.NONE);
    } else {
      // A barrier ends a mini-batch too, so this delays nothing.
      settings.set(ExecutionConfigOptions.TABLE_EXEC_MINIBATCH_ENABLED, true);
      settings.set(
          ExecutionConfigOptions.TABLE_EXEC_MINIBATCH_ALLOW_LATENCY, Duration.ofSeconds(5));
      settings.set(ExecutionConfigOptions.TABLE_EXEC_MINIBATCH_SIZE, MINI_BATCH_ROWS);
    }
    job.toMap()
        .forEach(
            (name, value) -> {
              if (isHarmless(name)) {
                settings.setString(name, value);
              }
            });
    settings.set(
        ExecutionOptions.RUNTIME_MODE,
        isBatch ? RuntimeExecutionMode.BATCH : RuntimeExecutionMode.STREAMING);
    return settings;
  }

  /** Replaces the settings that the planner would fall back on, which may be a whole cluster's. */
  static void isolate(TableConfig planner, ReadableConfig job) {
    Map<String, String> others = new HashMap<>(job.toMap());
    others.keySet().removeIf(name -> name.startsWith("table."));
    planner.setRootConfiguration(Configuration.fromMap(others));
    planner.set(TableConfigOptions.LOCAL_TIME_ZONE, "UTC");
  }

  private static boolean isHarmless(String name) {
    return HARMLESS.stream().anyMatch(name::startsWith);
  }
}
