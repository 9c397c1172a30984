package io.tidewater.operators.format.internal.rules;

import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Says which fields decide whether a partial update carries a column. */
public final class CarriedColumns {
  private final RowShape shape;
  private final Computation computation;
  private final Set<String> always = new HashSet<>();

  /** For the columns of this shape. */
  public CarriedColumns(RowShape shape) {
    this.shape = shape;
    this.computation = shape.computation();
    always.addAll(shape.key());
    always.addAll(shape.orderBy());
    always.addAll(shape.required());
    always.add(shape.eventTime());
    SystemColumns.KAFKA.forEach(column -> always.add(column.name()));
    if (shape.changeLog() != null) {
      SystemColumns.CHANGE_LOG.forEach(column -> always.add(column.name()));
    }
  }

  /** Whether a record without this column is a dead letter. */
  public boolean isAlwaysCarried(String column) {
    return always.contains(column);
  }

  /** The columns that a record must have to carry this one; none if it always does. */
  public Set<String> needs(String column) {
    Set<String> needed =
        computation.computes(column) && !isAlwaysCarried(column)
            ? inputsOf(column)
            : new TreeSet<>(Set.of(column));
    needed.removeAll(always);
    return needed;
  }

  /**
   * What a computed column must agree with: the columns that it comes from in the end, which are
   * read or always carried. A version is the record's own, so its unstored inputs do not count.
   */
  public Set<String> inputsOf(String computed) {
    Set<String> inputs = new TreeSet<>(Set.of(computed));
    List<Computation.Formula> formulas = computation.formulas();
    for (int i = formulas.size() - 1; i >= 0; i--) {
      String name = formulas.get(i).name();
      if ((name.equals(computed) || !isAlwaysCarried(name)) && inputs.remove(name)) {
        inputs.addAll(formulas.get(i).reads());
      }
    }
    if (computed.equals(shape.eventTime()) || shape.orderBy().contains(computed)) {
      computation.unstored().forEach(column -> inputs.remove(column.name()));
    }
    return inputs;
  }
}
