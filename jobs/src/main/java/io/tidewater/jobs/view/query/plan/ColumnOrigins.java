package io.tidewater.jobs.view.query.plan;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;

/**
 * Finds the columns that a query only passes on, and the types that they have in their tables. SQL
 * has no type of its own for a uuid, a time or a variant. It may miss one, but gives none that is
 * false.
 */
public final class ColumnOrigins {
  private final Function<String, Schema> tables;

  public ColumnOrigins(Function<String, Schema> tables) {
    this.tables = tables;
  }

  /** By the names of the result's columns, which are given in their order. */
  public Map<String, Type> of(QueryPlan plan, List<String> names) {
    Map<String, Type> types = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      of(plan.sink().input(), i).ifPresent(type -> types.put(name, type));
    }
    return types;
  }

  private Optional<Type> of(PlanNode node, int column) {
    return switch (node.kind()) {
      case "table-source-scan" ->
          Optional.ofNullable(
              tables.apply(node.table()).asStruct().fieldType(node.fields().get(column).getName()));
      case "calc" -> of(node.terms("projection").get(column), node.input());
      case "rank", "sort-limit", "correlate" ->
          column < node.input().fields().size() ? of(node.input(), column) : Optional.empty();
      case "join" -> {
        int left = node.input().fields().size();
        yield column < left ? of(node.input(), column) : of(node.inputs().get(1), column - left);
      }
      case "group-aggregate" ->
          column < node.grouping().size()
              ? of(node.input(), node.grouping().get(column))
              : Optional.empty();
      case "union" -> agreed(node.inputs().stream().map(branch -> of(branch, column)));
      default -> Optional.empty();
    };
  }

  private Optional<Type> of(PlanTerm term, PlanNode input) {
    if (term.isColumn()) {
      return of(input, term.column());
    } else if (term.json().path("kind").asText().equals("FIELD_ACCESS")) {
      return of(new PlanTerm(term.json().path("expr")), input)
          .filter(Type::isStructType)
          .map(struct -> struct.asStructType().fieldType(term.json().path("name").asText()));
    }
    // The planner casts a column only to change whether it may be null.
    boolean isSame =
        term.function().equals("CAST")
            && term.operand(0).type().copy(true).equals(term.type().copy(true));
    return isSame || term.function().equals("COALESCE")
        ? agreed(term.operands().stream().map(operand -> of(operand, input)))
        : Optional.empty();
  }

  private static Optional<Type> agreed(Stream<Optional<Type>> origins) {
    List<Optional<Type>> different = origins.distinct().toList();
    return different.size() == 1 ? different.get(0) : Optional.empty();
  }
}
