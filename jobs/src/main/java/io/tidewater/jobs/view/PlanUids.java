package io.tidewater.jobs.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;

/**
 * Names a view's operators after its whole plan. State from any other plan then belongs to no
 * operator, so the job starts empty and computes the view afresh.
 */
final class PlanUids {
  static final String PREFIX = "view-";

  private PlanUids() {}

  /** Takes all else that the state depends on, and returns what the uids begin with. */
  static String assign(Transformation<?> sink, String circumstances) {
    List<Transformation<?>> operators = new ArrayList<>();
    collect(sink, Collections.newSetFromMap(new IdentityHashMap<>()), operators);
    StringBuilder plan = new StringBuilder(circumstances);
    for (Transformation<?> operator : operators) {
      // The planner numbers its nodes through all the queries of a process.
      String description =
          Objects.requireNonNullElse(operator.getDescription(), operator.getName());
      plan.append('\n').append(description.replaceAll("\\[\\d+]", ""));
    }
    String prefix = PREFIX + UUID.nameUUIDFromBytes(plan.toString().getBytes(UTF_8));
    for (int i = 0; i < operators.size(); i++) {
      operators.get(i).setUid(prefix + "-" + i);
    }
    return prefix;
  }

  private static void collect(
      Transformation<?> node, Set<Transformation<?>> seen, List<Transformation<?>> operators) {
    if (seen.add(node)) {
      node.getInputs().forEach(input -> collect(input, seen, operators));
      if (node instanceof PhysicalTransformation<?>) {
        operators.add(node);
      }
    }
  }
}
