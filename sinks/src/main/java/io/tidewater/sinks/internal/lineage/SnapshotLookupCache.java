package io.tidewater.sinks.internal.lineage;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The newest few answers about snapshots. They take files to find, and never change. */
public final class SnapshotLookupCache<V> {
  private static final int SIZE = 32;

  private final Map<List<?>, V> answers =
      Collections.synchronizedMap(
          new LinkedHashMap<>(SIZE, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<List<?>, V> eldest) {
              return size() > SIZE;
            }
          });

  public V get(List<?> question, Supplier<V> search) {
    V answer = answers.get(question);
    if (answer == null) {
      // Outside the lock, so that one table's slow store holds no other up.
      answer = search.get();
      answers.put(question, answer);
    }
    return answer;
  }
}
