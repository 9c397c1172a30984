package io.tidewater.operators.format.internal.evolution;

import java.io.Serializable;
import java.util.Set;

/**
 * How a format's columns came about, and which may change.
 *
 * @param areChosen whether the user wrote their types, as opposed to a schema having given them
 * @param fixed the columns whose types must stay, because the job computes with them
 * @param takesNanoseconds whether a new column may be finer than microseconds
 */
public record EvolutionRules(boolean areChosen, Set<String> fixed, boolean takesNanoseconds)
    implements Serializable {
  public EvolutionRules {
    fixed = Set.copyOf(fixed);
  }
}
