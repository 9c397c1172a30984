package io.tidewater.streams.internal.fields;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The columns that a sample of one topic's rows carry. */
public final class TopicFields {
  /** With this many rows, a topic that never has a column is known to lack it. */
  private static final int ENOUGH_ROWS = 20;

  private final Map<String, Integer> carried = new TreeMap<>();
  private final Set<String> filled = new HashSet<>();
  private int rows;

  /** Takes the names of the columns that a row carries, and of those among them with a value. */
  public void add(Collection<String> columns, Collection<String> withValue) {
    rows++;
    columns.forEach(name -> carried.merge(name, 1, Integer::sum));
    filled.addAll(withValue);
  }

  boolean isSmall() {
    return rows < ENOUGH_ROWS;
  }

  /**
   * The columns that these rows usually fill, and that the other topic's never have. A field that
   * is only left out now and then is not among them.
   */
  List<String> lackingIn(TopicFields other) {
    int usual = other.isSmall() ? rows : (rows + 1) / 2;
    return carried.entrySet().stream()
        .filter(column -> other.rows > 0 && column.getValue() >= usual)
        .map(Map.Entry::getKey)
        .filter(name -> filled.contains(name) && !other.carried.containsKey(name))
        .toList();
  }
}
