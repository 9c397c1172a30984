package io.tidewater.jobs.notice;

import io.tidewater.operators.format.internal.text.Excerpts;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A column whose older rows may differ from the source's, which no record can put right.
 *
 * @param since the time of the first record that was met after the change
 * @param problem in sentences, as is the remedy
 */
public record Notice(
    String column, Change change, String topic, Instant since, String problem, String remedy) {
  private static final int MAX_NAME = 255;
  private static final String CLEAR = " Then run `tidewater status --clear-notices`.";

  /** What became of the column's field. Records cannot tell a rename from one of each. */
  public enum Change {
    ADDED,
    REMOVED
  }

  static Notice of(String column, String field, FieldChange change) {
    String topic = change.since().topic();
    Instant since = Instant.ofEpochMilli(Math.max(0, change.since().committedAt()));
    boolean isAdded = change.change() == Change.ADDED;
    String lead =
        "The records of %s have %s the field %s since %s"
            .formatted(topic, isAdded ? "had" : "lacked", listed(List.of(field)), since);
    return new Notice(
        column,
        change.change(),
        topic,
        since,
        lead + (isAdded ? afterAdding(change) : afterRemoving(change)),
        remedy(change) + CLEAR);
  }

  private static String afterAdding(FieldChange change) {
    return change.counterparts().isEmpty()
        ? ". Older rows have no value from it, though the source may give them one, such as a default."
        : ", and it may be %s renamed. Older rows have no value from it, though the source may give them one."
            .formatted(listed(change.counterparts()));
  }

  private static String afterRemoving(FieldChange change) {
    return (change.counterparts().isEmpty()
            ? ", so it was dropped."
            : ", so it was dropped, or renamed to %s.".formatted(listed(change.counterparts())))
        + " Older rows keep their values, and newer ones have null.";
  }

  private static String remedy(FieldChange change) {
    if (!change.since().fields().ofTable()) {
      return "Give older rows the field's default, or its value under its old name, in your queries; or load the topic into a new table.";
    }
    if (change.change() == Change.ADDED) {
      return "Have the connector take a new snapshot of the source table, which sends every row again.";
    }
    return "Take the column out of the pipeline file, if it is there, and drop it from the table."
        + (change.counterparts().isEmpty()
            ? ""
            : " If it was renamed, see that a column reads the new field, and have the connector take a new snapshot.");
  }

  private static String listed(List<String> fields) {
    return fields.stream()
        .map(field -> Excerpts.shorten(field, MAX_NAME))
        .collect(Collectors.joining(" or "));
  }
}
