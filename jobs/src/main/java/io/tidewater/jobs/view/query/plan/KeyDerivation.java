package io.tidewater.jobs.view.query.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Works out the {@link Dependencies} of an operator. It may miss one, but gives none that is false.
 */
public final class KeyDerivation {
  private final Function<String, List<String>> keys;

  /** For each variable that is an expression, those that it was first computed from. */
  private final Map<Integer, List<Integer>> origins = new HashMap<>();

  private int variables;

  /** Takes each table's key, which the job verifies wherever it reads all of its columns. */
  public KeyDerivation(Function<String, List<String>> keys) {
    this.keys = keys;
  }

  /** An operator that is used twice gets other variables each time. */
  public Dependencies of(PlanNode node) {
    Dependencies found =
        switch (node.kind()) {
          case "table-source-scan" -> scan(node);
          case "sink" -> of(node.input());
          case "calc" -> calc(node);
          case "join" -> join(node);
          case "group-aggregate" -> aggregate(node);
          case "rank", "sort-limit" -> topN(node);
          case "correlate" -> unnest(node);
          case "union" -> union(node);
          default -> withColumnsOf(node, new Dependencies(variables++));
        };
    found.rules.add(new Dependencies.Rule(List.of(found.row), List.copyOf(found.columns)));
    return found;
  }

  /** Whether the order of a top-N can leave a choice between rows that differ. */
  public boolean leavesTies(PlanNode topN) {
    List<Integer> compared = new ArrayList<>(topN.grouping());
    topN.get("orderBy").findValues("index").forEach(index -> compared.add(index.asInt()));
    return !of(topN.input()).decidesAll(compared);
  }

  private Dependencies scan(PlanNode node) {
    Dependencies table = withColumnsOf(node, new Dependencies(variables++));
    List<String> names = node.fields().stream().map(RowType.RowField::getName).toList();
    List<String> key = keys.apply(node.table());
    if (!key.isEmpty() && names.containsAll(key)) {
      table.basis = table.variables(key.stream().map(names::indexOf).toList());
      table.add(table.basis, table.row);
    }
    return table;
  }

  private Dependencies calc(PlanNode node) {
    Dependencies rows = of(node.input());
    List<PlanTerm> conditions = new PlanTerm(node.get("condition")).conjuncts();
    conditions.forEach(condition -> assume(condition, rows));
    if (!conditions.isEmpty()) {
      rows.basis = List.of();
    }
    List<Integer> projected =
        node.terms("projection").stream().map(term -> variable(term, rows)).toList();
    rows.columns.clear();
    rows.columns.addAll(projected);
    return rows;
  }

  private void assume(PlanTerm condition, Dependencies rows) {
    if (condition.function().equals("=")
        && areComparedExactly(condition.operand(0).type(), condition.operand(1).type())) {
      rows.equate(variable(condition.operand(0), rows), variable(condition.operand(1), rows));
    }
  }

  private int variable(PlanTerm term, Dependencies rows) {
    if (term.isColumn()) {
      return rows.columns.get(term.column());
    } else if (term.function().equals("CAST")
        && losesNothing(term.operand(0).type(), term.type())) {
      return variable(term.operand(0), rows);
    }
    int result = variables++;
    rows.add(rows.variables(term.columns()), result);
    origins.put(result, originsOf(rows.variables(term.columns())).distinct().toList());
    if (term.isLiteral()
        && !term.json().path("value").isNull()
        && (isText(term.type())
            || isWhole(term.type())
            || term.type().is(LogicalTypeRoot.BOOLEAN))) {
      rows.literals.put(result, term.value().strip());
    }
    return result;
  }

  private Dependencies join(PlanNode node) {
    PlanJoin join = PlanJoin.of(node);
    Dependencies left = of(node.input());
    if (join.isFilter()) {
      left.basis = List.of();
      return left;
    }
    Dependencies right = of(node.inputs().get(1));
    Dependencies both = new Dependencies(variables++);
    int hasLeft = addSide(both, left, node.input(), join.padsLeft());
    int hasRight = addSide(both, right, node.inputs().get(1), join.padsRight());
    both.add(List.of(left.row, right.row), both.row);
    List<Integer> leftKeys =
        left.variables(join.equalities().stream().map(PlanJoin.Equality::left).toList());
    List<Integer> rightKeys =
        right.variables(join.equalities().stream().map(PlanJoin.Equality::right).toList());
    if (!join.padsLeft()) {
      addMatch(both, join, left.row, leftKeys, hasRight, rightKeys);
    }
    if (!join.padsRight()) {
      addMatch(both, join, right.row, rightKeys, hasLeft, leftKeys);
    }
    return both;
  }

  /** Returns the variable that says whether a row has this side. Its rules hold only given that. */
  private int addSide(Dependencies both, Dependencies side, PlanNode node, boolean mayBeMissing) {
    int isPresent = variables++;
    both.columns.addAll(side.columns);
    both.add(List.of(both.row), side.row);
    both.add(mayBeMissing ? List.of(side.row) : List.of(), isPresent);
    for (Dependencies.Rule rule : side.rules) {
      both.rules.add(
          mayBeMissing ? new Dependencies.Rule(concat(rule.from(), isPresent), rule.to()) : rule);
    }
    for (int i = 0; i < side.columns.size(); i++) {
      if (!node.fields().get(i).getType().isNullable()) {
        both.add(List.of(side.columns.get(i)), isPresent);
      }
    }
    if (!mayBeMissing) {
      both.literals.putAll(side.literals);
    }
    return isPresent;
  }

  /** What a side that every row has says of the other side. */
  private static void addMatch(
      Dependencies both,
      PlanJoin join,
      int row,
      List<Integer> keys,
      int hasOther,
      List<Integer> otherKeys) {
    both.add(join.rest().isEmpty() ? keys : List.of(row), hasOther);
    for (int i = 0; i < keys.size(); i++) {
      both.add(List.of(keys.get(i), hasOther), otherKeys.get(i));
      if (!join.equalities().get(i).matchesNull()) {
        both.add(List.of(otherKeys.get(i)), hasOther);
      }
    }
  }

  /** The input's rules go on holding, for any one row of each group. */
  private Dependencies aggregate(PlanNode node) {
    Dependencies input = of(node.input());
    Dependencies groups = new Dependencies(variables++);
    groups.rules.addAll(input.rules);
    groups.literals.putAll(input.literals);
    List<Integer> grouping = input.variables(node.grouping());
    groups.columns.addAll(grouping);
    groups.add(grouping, groups.row);
    // An hour decides its day, and the nulls of grouping sets may well tell the sets apart.
    if (originsOf(grouping).distinct().count() == originsOf(grouping).count()
        && node.fields().stream().noneMatch(field -> field.getName().startsWith("$e"))) {
      groups.basis = grouping;
    }
    return withColumnsOf(node, groups);
  }

  private Dependencies topN(PlanNode node) {
    Dependencies rows = of(node.input());
    List<Integer> partition = rows.variables(node.grouping());
    int number = variables++;
    if (node.get("outputRowNumber").asBoolean()) {
      rows.columns.add(number);
    }
    rows.basis = concat(partition, number);
    rows.add(rows.basis, rows.row);
    if (node.get("rankRange").path("start").asLong(0)
        == node.get("rankRange").path("end").asLong(-1)) {
      rows.add(List.of(), number);
    }
    return rows;
  }

  private Dependencies unnest(PlanNode node) {
    Dependencies input = of(node.input());
    Dependencies items = new Dependencies(variables++);
    items.rules.addAll(input.rules);
    items.literals.putAll(input.literals);
    items.columns.addAll(input.columns);
    items.add(List.of(items.row), input.row);
    List<Integer> all = withColumnsOf(node, items).columns;
    if (new PlanTerm(node.get("functionCall")).function().endsWith("WITH_ORDINALITY")) {
      items.add(List.of(input.row, all.get(all.size() - 1)), items.row);
    }
    return items;
  }

  /** It has a key if each branch has one, and literals tell the branches apart. */
  private Dependencies union(PlanNode node) {
    List<Dependencies> branches = node.inputs().stream().map(this::of).toList();
    Dependencies all = withColumnsOf(node, new Dependencies(variables++));
    List<Integer> tags =
        IntStream.range(0, all.columns.size())
            .filter(
                i ->
                    branches.stream()
                        .allMatch(branch -> branch.literals.containsKey(branch.columns.get(i))))
            .boxed()
            .toList();
    List<Integer> key = new ArrayList<>(tags);
    Set<List<String>> seen = new HashSet<>();
    for (Dependencies branch : branches) {
      Optional<List<Integer>> own = branch.key();
      if (own.isEmpty()
          || !seen.add(
              branch.variables(tags).stream()
                  .map(tag -> branch.literals.getOrDefault(tag, ""))
                  .toList())) {
        return all;
      }
      key.addAll(own.get());
    }
    all.add(all.variables(key), all.row);
    return all;
  }

  private Stream<Integer> originsOf(List<Integer> computed) {
    return computed.stream().flatMap(each -> origins.getOrDefault(each, List.of(each)).stream());
  }

  /** Gives a new variable to each of the node's columns that has none yet. */
  private Dependencies withColumnsOf(PlanNode node, Dependencies rows) {
    while (rows.columns.size() < node.fields().size()) {
      rows.columns.add(variables++);
    }
    return rows;
  }

  private static List<Integer> concat(List<Integer> first, int last) {
    return Stream.concat(first.stream(), Stream.of(last)).toList();
  }

  private static boolean losesNothing(LogicalType from, LogicalType to) {
    return (from.copy(true).equals(to.copy(true)) && !from.is(LogicalTypeRoot.NULL))
        || (isWhole(from) && to.is(LogicalTypeRoot.BIGINT))
        || (isText(from)
            && to.is(LogicalTypeRoot.VARCHAR)
            && LogicalTypeChecks.getLength(to) >= LogicalTypeChecks.getLength(from));
  }

  private static boolean areComparedExactly(LogicalType one, LogicalType other) {
    return (isWhole(one) && isWhole(other))
        || (isText(one) && isText(other))
        || (one.getTypeRoot() == other.getTypeRoot()
            && one.isAnyOf(LogicalTypeFamily.DATETIME, LogicalTypeFamily.EXACT_NUMERIC));
  }

  private static boolean isWhole(LogicalType type) {
    return type.is(LogicalTypeFamily.INTEGER_NUMERIC);
  }

  private static boolean isText(LogicalType type) {
    return type.is(LogicalTypeFamily.CHARACTER_STRING);
  }
}
