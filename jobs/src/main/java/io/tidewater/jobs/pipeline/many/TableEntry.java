package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.Target.Match;
import io.tidewater.jobs.pipeline.yaml.values.SavedValue.SavedMap;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An entry of {@code tables}, or the top level as the entry for all other topics.
 *
 * @param options its own over the defaults, without those that may hold a secret
 * @param names of its tables, by the path of the option that gives each. The table that users read
 *     is the first
 * @param when its conditions on a record's fields
 */
record TableEntry(
    int index,
    SavedMap options,
    EntryTopics topics,
    Map<String, NameTemplate> names,
    List<Match> when,
    EntryPrivacy privacy)
    implements Serializable {

  /**
   * Which of the pipeline's topics an entry takes.
   *
   * @param only empty for all
   */
  record EntryTopics(List<String> only, Set<String> except) implements Serializable {
    boolean has(String topic) {
      return only.isEmpty() ? !except.contains(topic) : only.contains(topic);
    }

    boolean overlap(EntryTopics other) {
      return only.isEmpty()
          ? other.only.isEmpty() || other.only.stream().anyMatch(this::has)
          : only.stream().anyMatch(other::has);
    }
  }

  NameTemplate name() {
    return names.values().iterator().next();
  }

  boolean isNamedByField() {
    return !name().field().isEmpty();
  }

  /** The texts that its name takes from a topic; empty unless it takes the topic. */
  Optional<List<String>> capturesIn(String topic, TopicChoice source) {
    return topics.has(topic) ? source.groupsOf(topic).map(this::capturesOf) : Optional.empty();
  }

  /** The same, from the groups of a topic that it takes. */
  List<String> capturesOf(List<String> groups) {
    return name().groups().stream().map(groups::get).toList();
  }

  /** The same, for one of its routes. */
  List<String> capturesOf(TableRoute route, TopicChoice source) {
    return name().groups().isEmpty()
        ? List.of()
        : route.topics().stream()
            .findFirst()
            .flatMap(topic -> capturesIn(topic, source))
            .orElseThrow(() -> new IllegalArgumentException(route + " is not of this pipeline"));
  }

  /** The table that users read, and any that its job keeps beside it. */
  List<String> tables(List<String> captures, @Nullable String text) {
    return names.values().stream().map(name -> name.fill(captures, text)).toList();
  }
}
