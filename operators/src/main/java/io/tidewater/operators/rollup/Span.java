package io.tidewater.operators.rollup;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** The instants from {@code start} up to, and not including, {@code end}, in epoch microseconds. */
public record Span(long start, long end) {

  /** The same instants in as few spans as can be, in order. */
  static List<Span> union(Collection<Span> spans) {
    List<Span> union = new ArrayList<>();
    for (Span span : spans.stream().sorted(Comparator.comparingLong(Span::start)).toList()) {
      int last = union.size() - 1;
      if (last >= 0 && span.start <= union.get(last).end) {
        union.set(last, new Span(union.get(last).start, Math.max(union.get(last).end, span.end)));
      } else {
        union.add(span);
      }
    }
    return union;
  }

  /** Whether one span of a {@link #union} holds all of this one. */
  boolean isWithin(List<Span> union) {
    int low = 0;
    int high = union.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (union.get(middle).start <= start) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low > 0 && end <= union.get(low - 1).end;
  }

  static Span at(long instant) {
    return new Span(instant, instant + 1);
  }
}
