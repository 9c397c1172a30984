package io.tidewater.jobs.view.query;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.jobs.view.query.plan.QueryPlan;
import java.util.Set;

/** Tells which plans Flink computes rightly in mini-batches. */
final class MiniBatches {
  private MiniBatches() {}

  /**
   * A mini-batch join takes an updated row to match the rows that it matched before, and so leaves
   * the rows without a match as they are. That is wrong for an outer join on more than equal
   * values, and Flink cannot turn mini-batches off for one operator.
   */
  static boolean suit(QueryPlan plan) {
    return plan.nodes().stream()
        .filter(node -> node.kind().equals("join"))
        .noneMatch(node -> isOuterWithCondition(node.get("joinSpec")));
  }

  private static boolean isOuterWithCondition(JsonNode join) {
    return Set.of("LEFT", "RIGHT", "FULL").contains(join.required("joinType").asText())
        && join.hasNonNull("nonEquiCondition");
  }
}
