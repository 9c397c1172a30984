package io.tidewater.operators.input;

import java.io.Serializable;
import java.util.Set;

/**
 * How a format's columns came about, and which may change.
 *
 * @param areChosen whether the user wrote their types, as opposed to a schema having given them
 * @param fixed the columns whose types must stay, because the job computes with them
 */
public record ColumnRules(boolean areChosen, Set<String> fixed) implements Serializable {
  public ColumnRules {
    fixed = Set.copyOf(fixed);
  }
}
