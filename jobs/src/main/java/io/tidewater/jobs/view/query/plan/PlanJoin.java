package io.tidewater.jobs.view.query.plan;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a join compares.
 *
 * @param type INNER, LEFT, RIGHT, FULL, SEMI or ANTI
 * @param rest its other conditions, over the left columns and then the right
 */
record PlanJoin(String type, List<Equality> equalities, List<PlanTerm> rest) {
  /** Each column is counted within its own side. */
  record Equality(int left, int right, boolean matchesNull) {}

  static PlanJoin of(PlanNode node) {
    JsonNode spec = node.get("joinSpec");
    return new PlanJoin(
        spec.path("joinType").asText(),
        IntStream.range(0, spec.path("leftKeys").size())
            .mapToObj(
                i ->
                    new Equality(
                        spec.path("leftKeys").path(i).asInt(),
                        spec.path("rightKeys").path(i).asInt(),
                        !spec.path("filterNulls").path(i).asBoolean()))
            .toList(),
        new PlanTerm(spec.path("nonEquiCondition")).conjuncts());
  }

  boolean padsLeft() {
    return type.equals("RIGHT") || type.equals("FULL");
  }

  boolean padsRight() {
    return type.equals("LEFT") || type.equals("FULL");
  }

  /** Whether it gives only left rows, and their columns. */
  boolean isFilter() {
    return type.equals("SEMI") || type.equals("ANTI");
  }
}
