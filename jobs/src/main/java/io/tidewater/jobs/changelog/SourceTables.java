package io.tidewater.jobs.changelog;

import static io.tidewater.operators.decode.SystemColumns.SOURCE_NAME;
import static io.tidewater.operators.decode.SystemColumns.SOURCE_OP;
import static io.tidewater.operators.decode.SystemColumns.SOURCE_POSITION;
import static io.tidewater.operators.decode.SystemColumns.SOURCE_TABLE;
import static io.tidewater.operators.decode.SystemColumns.SOURCE_TIMESTAMP;
import static io.tidewater.operators.decode.SystemColumns.TOPIC;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.decode.Column;
import io.tidewater.sinks.SourceRule;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lets no row be touched by a change of another table or database. Tables may share a pipeline
 * while their keys differ, and a key may pass from one to another if the first has deleted it.
 *
 * @param keepsEveryChange whether a delete is stored as a row, as in a history
 * @param topics those that the pipeline reads now
 * @param sameNames tables, connectors and topics that the user has declared to be one table
 */
public record SourceTables(boolean keepsEveryChange, Set<String> topics, Set<String> sameNames)
    implements SourceRule {
  /** The table property with those names, separated by commas. */
  public static final String SAME = "same-source-table";

  private enum Relation {
    SAME,
    /** The names fit one table under two connectors, and also equal tables of two servers. */
    ALIKE,
    /** One of them is from before rows named their table, in a topic that may have several. */
    UNNAMED,
    OTHER
  }

  /** The rule for a table with these properties; none unless it has a key and a change log. */
  public static Optional<SourceRule> of(Pipeline pipeline, Map<String, String> properties) {
    if (pipeline.target().rows().changeLog() == null || pipeline.target().rows().key().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new SourceTables(
            pipeline.target().rows().keepsEveryChange(),
            Set.copyOf(pipeline.source().topics()),
            Stream.of(properties.getOrDefault(SAME, "").split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toUnmodifiableSet())));
  }

  @Override
  public List<String> columns() {
    return Stream.of(SOURCE_POSITION, SOURCE_TIMESTAMP, SOURCE_OP, SOURCE_TABLE, SOURCE_NAME)
        .map(Column::name)
        .toList();
  }

  @Override
  public List<String> sourceNames() {
    return Stream.of(SOURCE_TABLE, SOURCE_NAME, TOPIC).map(Column::name).toList();
  }

  @Override
  public Optional<String> objection(Version lowerVersion, Version higherVersion) {
    SourceChange lower = SourceChange.of(lowerVersion, keepsEveryChange);
    SourceChange higher = SourceChange.of(higherVersion, keepsEveryChange);
    boolean conflicts =
        switch (relation(lower, higher)) {
          case SAME -> false;
          case ALIKE -> higher.createsOver(lower) || lower.losesThoughLaterThan(higher);
          case UNNAMED -> higher.createsOver(lower) || (lower.isRow() && higher.isTruncate());
          case OTHER -> lower.isRow() || overlapsInHistory(higher);
        };
    return conflicts ? Optional.of(explanation(lower, higher)) : Optional.empty();
  }

  private Relation relation(SourceChange one, SourceChange other) {
    if (!one.table().isEmpty() && !other.table().isEmpty()) {
      if (!one.table().equals(other.table())) {
        return areDeclared(one.table(), other.table()) ? Relation.SAME : Relation.OTHER;
      }
      return one.connector().equals(other.connector())
              || areDeclared(one.connector(), other.connector())
          ? Relation.SAME
          : Relation.ALIKE;
    }
    if (!one.isFromKafka() || !other.isFromKafka() || areDeclared(one.topic(), other.topic())) {
      return Relation.SAME;
    }
    return other.table().isEmpty() ? byTopic(other, one) : byTopic(one, other);
  }

  /** Only its topic says where an old row is from, or a Kafka tombstone. */
  private Relation byTopic(SourceChange unnamed, SourceChange other) {
    if (unnamed.topic().equals(other.topic())) {
      return other.table().isEmpty() || other.hasTopicOfItsOwn() ? Relation.SAME : Relation.UNNAMED;
    }
    boolean wasReplaced = !topics.contains(unnamed.topic()) || !topics.contains(other.topic());
    return other.mayBeOfTopic(unnamed.topic()) || (wasReplaced && !unnamed.topicNamesATable())
        ? Relation.ALIKE
        : Relation.OTHER;
  }

  /** The row that is changed here may have been made before the other table's delete. */
  private boolean overlapsInHistory(SourceChange higher) {
    return keepsEveryChange && !higher.beginsARow();
  }

  private boolean areDeclared(String one, String other) {
    return sameNames.contains(one) && sameNames.contains(other);
  }

  private static String explanation(SourceChange lower, SourceChange higher) {
    Stream<String> names =
        lower.table().isEmpty() || higher.table().isEmpty()
            ? Stream.of(lower.topic(), higher.topic())
            : lower.table().equals(higher.table())
                ? Stream.of(lower.connector(), higher.connector())
                : Stream.of(lower.table(), higher.table());
    String sameTable =
        " If the two are one table, add \"%s\" to %s under table.properties."
            .formatted(names.distinct().collect(Collectors.joining(",")), SAME);
    if (higher.isTruncate()) {
      return "A truncate of %s would remove a row of %s. Give each source table a pipeline and a table of its own, or set source.on-truncate to ignore."
              .formatted(higher.describe(), lower.describe())
          + sameTable;
    }
    return "Two source tables have the same key, and one would replace or delete the other's row: %s and %s. Give each source table a topic, a pipeline and a table of its own. If the row has moved, and its delete had yet to be read, start the job again."
            .formatted(lower.describe(), higher.describe())
        + sameTable;
  }
}
