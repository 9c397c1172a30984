package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.sinks.model.LongProperty;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * What a table of a pipeline with many records of its route. It has no entry number, since entries
 * may be edited.
 *
 * @param isFixed whether the file spelt out the table's name
 * @param text the field's text that names it, if one does
 */
public record TableMark(
    String pipeline, Creator creator, boolean isFixed, @Nullable String text, List<String> topics) {
  static final String PROPERTY = "tidewater.route.v1";

  private static final int FIELDS = 5;
  private static final String FIXED = "fixed";

  /** What made the table. */
  public enum Creator {
    /** It was created for a text that a scout had found. */
    SCOUT,
    OTHER
  }

  /** Empty if the table has none. */
  public static Optional<TableMark> of(Table table) {
    List<String> fields = List.of(LongProperty.read(table.properties(), PROPERTY).split(";", -1));
    if (fields.size() != FIELDS) {
      return Optional.empty();
    }
    return Optional.of(
        new TableMark(
            fields.get(0),
            fields.get(1).equals(Options.word(Creator.SCOUT)) ? Creator.SCOUT : Creator.OTHER,
            fields.get(2).equals(FIXED),
            fields.get(3).isEmpty() ? null : fields.get(3),
            fields.get(4).isEmpty() ? List.of() : List.of(fields.get(4).split(",", -1))));
  }

  /** None of the names and texts can hold a comma or a semicolon. */
  String encoded() {
    return String.join(
        ";",
        pipeline,
        Options.word(creator),
        isFixed ? FIXED : "template",
        Objects.requireNonNullElse(text, ""),
        String.join(",", topics));
  }
}
