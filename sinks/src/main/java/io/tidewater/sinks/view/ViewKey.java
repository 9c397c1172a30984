package io.tidewater.sinks.view;

import java.io.Serializable;
import java.util.List;

/**
 * What identifies a row of a view.
 *
 * @param columns none if the view may have equal rows
 * @param isCertain whether the query cannot give two rows with the same values there
 */
public record ViewKey(List<String> columns, boolean isCertain) implements Serializable {
  /** For a view whose rows are told apart only by all of their values. */
  public static final ViewKey NONE = new ViewKey(List.of(), false);
}
