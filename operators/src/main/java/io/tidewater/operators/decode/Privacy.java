package io.tidewater.operators.decode;

import java.io.Serializable;
import java.util.List;

/**
 * What must not reach a table, or the reason of a dead letter, in clear.
 *
 * @param dropped the paths of fields that are passed over
 * @param secret the key of the hash in {@link ColumnOptions#tokenized} columns; empty if there are
 *     none
 */
public record Privacy(List<List<String>> dropped, String secret) implements Serializable {
  /** Nothing is dropped, and there is no secret. */
  public static final Privacy NONE = new Privacy(List.of(), "");

  @Override
  public String toString() {
    return "Privacy" + dropped;
  }
}
