package io.tidewater.operators.decode;

import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is worked out from a record's columns once they are read.
 *
 * @param where a record must satisfy it to be a row; null if all do
 * @param formulas of the computed columns, each after those that it reads. A computed column passes
 *     over the record's field of the same name
 * @param unstored columns that formulas may read, and that rows do not have
 */
public record Computation(@Nullable Formula where, List<Formula> formulas, List<Column> unstored)
    implements Serializable {
  /** No filter, and no computed or unstored column. */
  public static final Computation NONE = new Computation(null, List.of(), List.of());

  /** An expression, whose result depends on nothing but the columns that it reads. */
  public interface Formula extends Serializable {
    /** The column that it fills, or the name of the filter. */
    String name();

    /** As its author wrote it. */
    String text();

    /** The names of the columns that it reads. */
    List<String> reads();

    /**
     * Makes an evaluator for use by one thread.
     *
     * @param inputs the columns of {@link #reads}, with the types that they have now
     * @throws BadValueException if it does not suit these types
     */
    Evaluator open(List<Column> inputs, ColumnType result) throws BadValueException;
  }

  /** Works out a formula. */
  public interface Evaluator {
    /** Takes and gives values as rows hold them. It may overwrite the array. */
    @Nullable Object evaluate(@Nullable Object[] inputs) throws BadValueException;
  }

  /** The formulas, and then the filter. */
  public List<Formula> expressions() {
    return Stream.concat(formulas.stream(), Stream.ofNullable(where)).toList();
  }

  /** Whether a formula fills the column of this name. */
  public boolean computes(String column) {
    return formulas.stream().anyMatch(formula -> formula.name().equals(column));
  }

  /** Whether the filter or a formula reads the column of this name. */
  public boolean reads(String column) {
    return expressions().stream().anyMatch(formula -> formula.reads().contains(column));
  }

  /** These columns, and all that they are computed from, directly or not. */
  public Set<String> withInputs(Collection<String> columns) {
    Set<String> all = new TreeSet<>(columns);
    for (int i = formulas.size() - 1; i >= 0; i--) {
      if (all.contains(formulas.get(i).name())) {
        all.addAll(formulas.get(i).reads());
      }
    }
    return all;
  }

  /** The columns that the filter depends on, directly or not. */
  public Set<String> filterInputs() {
    return withInputs(where == null ? List.of() : where.reads());
  }
}
