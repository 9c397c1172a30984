package io.tidewater.operators.decode;

import java.util.Set;

/**
 * The top-level fields that the writer of a record gave its row.
 *
 * @param nullWhenAdded those that have no default and may be null, so that rows from before they
 *     were added are null at the source too
 * @param ofTable whether they are the columns of a database's table, and not those of an event
 */
public record SourceFields(
    Set<String> names, Set<String> nullWhenAdded, boolean ofTable, Branches branches) {
  /** For a row whose fields say nothing of its table's columns, as where nulls are left out. */
  public static final SourceFields UNKNOWN = new SourceFields(Set.of(), Set.of(), false);

  /** Comes before the number of a field that its record's schema lacks, in place of a name. */
  public static final String UNNAMED = "#";

  /** Copies the sets. */
  public SourceFields {
    names = Set.copyOf(names);
    nullWhenAdded = Set.copyOf(nullWhenAdded);
  }

  /** Fields of an encoding that has no unions. */
  public SourceFields(Set<String> names, Set<String> nullWhenAdded, boolean ofTable) {
    this(names, nullWhenAdded, ofTable, Branches.NONE);
  }
}
