package io.tidewater.cli.init.keys;

import io.tidewater.cli.init.columns.DraftColumn;
import io.tidewater.cli.init.fields.FieldSpellings;
import io.tidewater.cli.init.fields.SampleNode;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Weighs whether a key's versions are partial updates. That one lacks a field is no evidence, since
 * many producers leave nulls out. It must lack most of the one before it, or have other fields in
 * their place that never come with them.
 */
final class PartialEvidence {
  /** One step in this many must show it. */
  private static final int RAREST = 3;

  private static final int MAX_COLUMNS = 1000;

  private final List<DraftColumn> content;

  /** For each column of the content, the columns that a record has had with it. */
  private final BitSet[] companions;

  private int steps;
  private int telling;
  private @Nullable DraftColumn example;

  /**
   * Looks at each step from one version to the next.
   *
   * @param lives the rows of each key, oldest first and without deletes
   * @param content the columns that describe the row, and not the record
   */
  PartialEvidence(SampleRows rows, List<List<Integer>> lives, List<DraftColumn> content) {
    this.content = content.stream().limit(MAX_COLUMNS).toList();
    this.companions =
        Stream.generate(BitSet::new).limit(this.content.size()).toArray(BitSet[]::new);
    Map<String, Integer> byField = new HashMap<>();
    for (int i = 0; i < companions.length; i++) {
      byField.putIfAbsent(FieldSpellings.fold(content.get(i).from().get(0)), i);
    }
    List<List<BitSet>> fields =
        lives.stream()
            .map(life -> life.stream().map(row -> fieldsOf(rows.get(row), byField)).toList())
            .toList();
    fields.stream()
        .flatMap(List::stream)
        .distinct()
        .forEach(together -> together.stream().forEach(column -> companions[column].or(together)));
    for (List<BitSet> life : fields) {
      for (int i = 1; i < life.size(); i++) {
        weigh(life.get(i - 1), life.get(i));
      }
    }
  }

  /** A column that whole rows would lose, if the sample shows that its records are partial. */
  Optional<DraftColumn> lost() {
    return Optional.ofNullable(example).filter(unused -> telling * RAREST >= steps);
  }

  private void weigh(BitSet older, BitSet newer) {
    BitSet lost = (BitSet) older.clone();
    lost.andNot(newer);
    int first = lost.nextSetBit(0);
    steps++;
    if (first >= 0
        && (2 * lost.cardinality() > older.cardinality()
            || newer.stream().anyMatch(column -> !companions[column].get(first)))) {
      telling++;
      example = example == null ? content.get(first) : example;
    }
  }

  private static BitSet fieldsOf(SampleNode.Fields record, Map<String, Integer> byField) {
    BitSet fields = new BitSet();
    record.fields().keySet().stream()
        .map(FieldSpellings::fold)
        .map(byField::get)
        .filter(Objects::nonNull)
        .forEach(fields::set);
    return fields;
  }
}
