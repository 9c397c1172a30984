package io.tidewater.jobs.pipeline.many;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Works out which table each topic and text goes to. Tables that exist have the first claim to a
 * name, then the fixed names in the file's order, and then the rest.
 *
 * @param limit the most routes that it gives out
 */
record RoutePlanner(List<TableEntry> entries, TopicChoice source, int limit)
    implements Serializable {

  List<TableRoute> fixedRoutes() {
    return entries.stream()
        .filter(entry -> entry.name().isFixed())
        .map(
            entry -> {
              List<String> only = entry.topics().only();
              return new TableRoute(
                  entry.name().text(),
                  entry.index(),
                  only.isEmpty()
                      ? source.listed().stream().filter(entry.topics()::has).toList()
                      : only,
                  null);
            })
        .toList();
  }

  RoutePlan plan(Set<String> present, Collection<TableRoute> existing) {
    var plan = new RoutePlan(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    Map<String, List<String>> groupsByTopic = groupsByTopic(present, plan);
    TableClaims claims = claimsOf(existing);
    for (TableEntry entry : entries) {
      Map<List<String>, List<String>> topicsByCaptures = topicsByCaptures(entry, groupsByTopic);
      if (entry.name().isFixed()) {
        add(
            claims.claim(
                entry, List.of(), null, topicsByCaptures.getOrDefault(List.of(), List.of())),
            plan);
      } else if (entry.isNamedByField()) {
        topicsByCaptures.forEach((captures, topics) -> addScout(entry, captures, topics, plan));
        for (TableRoute route : existing) {
          if (route.entry() == entry.index()) {
            List<String> captures = entry.capturesOf(route, source);
            add(
                claims.claim(
                    entry,
                    captures,
                    route.text(),
                    topicsByCaptures.getOrDefault(captures, List.of())),
                plan);
          }
        }
      } else {
        // Of "Orders" and "orders", the one that is spelt like the table should get it.
        topicsByCaptures.entrySet().stream()
            .sorted(
                Comparator.comparing(
                    group ->
                        !group.getKey().stream()
                            .allMatch(text -> NameText.inName(text).equals(text))))
            .forEach(
                group -> add(claims.claim(entry, group.getKey(), null, group.getValue()), plan));
      }
    }
    return new RoutePlan(
        List.copyOf(plan.routes()), List.copyOf(plan.scouts()), List.copyOf(plan.refusals()));
  }

  Placement place(TableScout scout, String text, Collection<TableRoute> existing) {
    TableEntry entry = entries.get(scout.entry());
    List<String> captures = entry.capturesIn(scout.topics().get(0), source).orElseThrow();
    return claimsOf(existing).claim(entry, captures, text, scout.topics());
  }

  private TableClaims claimsOf(Collection<TableRoute> existing) {
    TableClaims claims = new TableClaims(limit);
    for (TableRoute route : existing) {
      TableEntry entry = entries.get(route.entry());
      claims.keep(entry, entry.capturesOf(route, source), route.text());
    }
    entries.stream()
        .filter(entry -> entry.name().isFixed())
        .forEach(entry -> claims.keep(entry, List.of(), null));
    return claims;
  }

  private Map<String, List<String>> groupsByTopic(Set<String> present, RoutePlan plan) {
    Map<String, List<String>> groups = new LinkedHashMap<>();
    for (String topic : source.pattern() == null ? source.listed() : new TreeSet<>(present)) {
      Optional<List<String>> found = source.groupsOf(topic);
      if (found.isPresent()) {
        groups.put(topic, found.get());
      } else if (source.isUndecided(topic)) {
        plan.refusals()
            .add(
                new TableRefusal(
                    topic,
                    -1,
                    List.of(topic),
                    TableRefusal.Cause.UNNAMEABLE,
                    "source.topic-pattern takes over 1,000,000 steps on this topic's name. Write it without one repetition inside another."));
      }
    }
    return groups;
  }

  private static Map<List<String>, List<String>> topicsByCaptures(
      TableEntry entry, Map<String, List<String>> groupsByTopic) {
    Map<List<String>, List<String>> topics = new LinkedHashMap<>();
    List<String> only = entry.topics().only();
    for (String topic : only.isEmpty() ? groupsByTopic.keySet() : only) {
      List<String> groups = groupsByTopic.get(topic);
      if (groups != null && entry.topics().has(topic)) {
        topics.computeIfAbsent(entry.capturesOf(groups), captures -> new ArrayList<>()).add(topic);
      }
    }
    topics.replaceAll((captures, names) -> List.copyOf(names));
    return topics;
  }

  private static void addScout(
      TableEntry entry, List<String> captures, List<String> topics, RoutePlan plan) {
    Optional<String> fault =
        captures.stream().flatMap(text -> NameText.faultIn(text).stream()).findFirst();
    if (fault.isPresent()) {
      plan.refusals().add(TableClaims.unnameable(entry, topics, fault.get()));
    } else {
      String name =
          entry.name().text()
              + "#"
              + (entry.index() + 1)
              + captures.stream().map(text -> "/" + text).collect(Collectors.joining());
      plan.scouts()
          .add(new TableScout(name, entry.index(), topics, entry.name().field(), entry.when()));
    }
  }

  private static void add(Placement placement, RoutePlan plan) {
    if (placement instanceof TableRefusal refusal) {
      plan.refusals().add(refusal);
    } else if (placement instanceof TableRoute route && !route.topics().isEmpty()) {
      plan.routes().add(route);
    }
  }
}
