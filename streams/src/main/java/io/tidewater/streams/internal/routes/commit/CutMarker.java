package io.tidewater.streams.internal.routes.commit;

import io.tidewater.streams.progress.Cut;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Works out the {@link Cut} that a checkpoint's commits note. */
final class CutMarker {
  private Cut last = new Cut(0, "");
  private Set<Integer> lastRoutes = Set.of();

  /**
   * Returns the cut, and may add a route to those that commit. That is when the tables have come
   * level and no commit would say so.
   *
   * @param running every route that is open
   * @param isSettled whether no table is stopped
   * @param isLast whether no more routes can open
   */
  Cut mark(
      Collection<RouteCommits> running,
      List<RouteCommits> committing,
      boolean isSettled,
      boolean isLast) {
    List<RouteCommits> ready = running.stream().filter(RouteCommits::isReady).toList();
    Set<Integer> ids = running.stream().map(route -> route.id).collect(Collectors.toSet());
    boolean areTheSame = ids.equals(lastRoutes);
    lastRoutes = ids;
    for (RouteCommits route : ready) {
      last = Cut.in(route.committed()).filter(noted -> noted.at() > last.at()).orElse(last);
    }
    boolean isLevel = ready.size() == running.size() && areLevel(ready);
    if (committing.isEmpty()
        && isLevel
        && isSettled
        && (areTheSame || isLast)
        && !digestAfter(ready, committing).equals(last.digest())) {
      ready.stream()
          .filter(route -> route.committed().batch().number() > 0)
          .max(Comparator.comparingLong(route -> route.committed().batch().cutAt()))
          .ifPresent(committing::add);
    }
    if (!committing.isEmpty()) {
      last =
          new Cut(
              Math.max(System.currentTimeMillis(), last.at() + 1),
              isLevel ? digestAfter(ready, committing) : "");
    }
    return last;
  }

  private static String digestAfter(List<RouteCommits> routes, List<RouteCommits> committing) {
    Map<String, Long> batches = new HashMap<>();
    routes.forEach(route -> batches.put(route.name, route.committed().batch().number()));
    committing.forEach(route -> batches.merge(route.name, 1L, Long::sum));
    return Cut.digestOf(batches);
  }

  private static boolean areLevel(List<RouteCommits> routes) {
    Map<String, Map<Integer, Long>> offsets = new HashMap<>();
    for (RouteCommits route : routes) {
      for (var topic : route.readUpTo().entrySet()) {
        Map<Integer, Long> other = offsets.put(topic.getKey(), topic.getValue().offsets());
        if (other != null && !other.equals(topic.getValue().offsets())) {
          return false;
        }
      }
    }
    return true;
  }
}
