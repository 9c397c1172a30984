package io.tidewater.jobs.changelog;

import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.SourceRule.Effect;
import io.tidewater.sinks.SourceRule.Version;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A version of a key, as the change that it came from.
 *
 * @param isRow whether it leaves a row that another change could harm
 */
record SourceChange(Version version, boolean isRow) {

  static SourceChange of(Version version, boolean deletesAreRows) {
    // A history stores its deletes as rows.
    boolean isDelete = deletesAreRows && version.text(SystemColumns.SOURCE_OP.name()).equals("d");
    return new SourceChange(version, version.effect() == Effect.ROW && !isDelete);
  }

  String table() {
    return version.text(SystemColumns.SOURCE_TABLE.name());
  }

  String connector() {
    return version.text(SystemColumns.SOURCE_NAME.name());
  }

  String topic() {
    return version.text(SystemColumns.TOPIC.name());
  }

  boolean isTruncate() {
    return version.effect() == Effect.TRUNCATE;
  }

  boolean beginsARow() {
    return op().equals("c") || op().equals("r");
  }

  /** False for the rows of a backfill and of other engines. */
  boolean isFromKafka() {
    return !topic().isEmpty() && !topic().startsWith(ProgressKeys.BACKFILL_TOPIC_PREFIX);
  }

  /** Whether it inserts a key that has a row, which no one database does. */
  boolean createsOver(SourceChange lower) {
    boolean isSentAgain = place().equals(lower.place()) && Objects.equals(time(), lower.time());
    return op().equals("c") && lower.isRow && !isSentAgain;
  }

  /** Whether positions and clocks disagree, which they do not in one log. */
  boolean losesThoughLaterThan(SourceChange higher) {
    Long mine = time();
    Long theirs = higher.time();
    return (isRow || higher.isRow)
        && mine != null
        && theirs != null
        && mine > theirs
        && position().compareTo(higher.position()) < 0;
  }

  /** Whether its topic is named after its table, as it is unless the connector routes records. */
  boolean hasTopicOfItsOwn() {
    return endsIn(topic(), lastParts(table(), 1));
  }

  /** Whether its topic has Debezium's usual form: a prefix, a schema and a table. */
  boolean topicNamesATable() {
    return topic().split("\\.", -1).length > 2;
  }

  /** Whether that topic is named after the same schema and table. */
  boolean mayBeOfTopic(String other) {
    String own = table().isEmpty() ? topic() : table();
    return other.split("\\.", -1).length > 2
        ? endsIn(other, lastParts(own, 2))
        : endsIn(other, lastParts(own, 1));
  }

  String describe() {
    return "%s (%soffset %s of %s-%s)"
        .formatted(
            table().isEmpty() ? "a table that is not named" : table(),
            connector().isEmpty() ? "" : "connector " + connector() + ", ",
            version.text(SystemColumns.OFFSET.name()),
            topic(),
            version.text(SystemColumns.PARTITION.name()));
  }

  private String op() {
    return version.text(SystemColumns.SOURCE_OP.name());
  }

  private String position() {
    return version.text(SystemColumns.SOURCE_POSITION.name());
  }

  /** The position without its generation, which each topic counts for itself. */
  private String place() {
    return position().substring(position().indexOf('.') + 1);
  }

  private @Nullable Long time() {
    return version.number(SystemColumns.SOURCE_TIMESTAMP.name());
  }

  private static String lastParts(String name, int count) {
    int start = name.length();
    for (int part = 0; part < count && start >= 0; part++) {
      start = name.lastIndexOf('.', start - 1);
    }
    return name.substring(start + 1);
  }

  /** Debezium puts an underscore for each character that a topic's name cannot have. */
  private static boolean endsIn(String topic, String name) {
    return ("." + topic)
        .toLowerCase(Locale.ROOT)
        .endsWith("." + name.replaceAll("[^\\w.-]", "_").toLowerCase(Locale.ROOT));
  }
}
