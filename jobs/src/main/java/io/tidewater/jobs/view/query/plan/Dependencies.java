package io.tidewater.jobs.view.query.plan;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Which of an operator's columns decide which others. Rows that agree in the first agree in the
 * second, and null agrees with null.
 *
 * <p>The rules are about variables. Each column has one, and so have the columns that were dropped
 * on the way and the identity of a row. So a key is whatever decides that identity.
 */
public final class Dependencies {
  record Rule(List<Integer> from, List<Integer> to) {}

  final int row;
  final List<Integer> columns = new ArrayList<>();
  final List<Rule> rules = new ArrayList<>();

  /** The values of the variables that are literals. */
  final Map<Integer, String> literals = new HashMap<>();

  /** What the query itself says that it takes to tell rows apart, where it says so. */
  List<Integer> basis = List.of();

  Dependencies(int row) {
    this.row = row;
  }

  /** Whether no two rows can agree in these columns. */
  public boolean isUnique(List<Integer> positions) {
    return decidedBy(variables(positions)).get(row);
  }

  /** Whether these are only some of the columns that the rows are grouped or keyed by. */
  public boolean isPartOfKey(List<Integer> positions) {
    return basis.containsAll(variables(positions)) && !isUnique(positions);
  }

  /** Whether rows that agree in these columns agree in all. */
  public boolean decidesAll(List<Integer> positions) {
    return columns.stream().allMatch(decidedBy(variables(positions))::get);
  }

  /** A key with no column to spare, which prefers the first columns. */
  public Optional<List<Integer>> key() {
    List<Integer> key = new ArrayList<>(IntStream.range(0, columns.size()).boxed().toList());
    if (!isUnique(key)) {
      return Optional.empty();
    }
    for (int i = key.size() - 1; i >= 0; i--) {
      Integer spared = key.remove(i);
      if (!isUnique(key)) {
        key.add(i, spared);
      }
    }
    return Optional.of(List.copyOf(key));
  }

  List<Integer> variables(List<Integer> positions) {
    return positions.stream().map(columns::get).toList();
  }

  void add(List<Integer> from, int to) {
    rules.add(new Rule(from, List.of(to)));
  }

  void equate(int one, int other) {
    add(List.of(one), other);
    add(List.of(other), one);
  }

  private BitSet decidedBy(List<Integer> given) {
    BitSet known = new BitSet();
    given.forEach(known::set);
    for (int before = -1; before < known.cardinality(); ) {
      before = known.cardinality();
      for (Rule rule : rules) {
        if (rule.from.stream().allMatch(known::get)) {
          rule.to.forEach(known::set);
        }
      }
    }
    return known;
  }
}
