package io.tidewater.operators.format.internal.envelope;

import io.tidewater.operators.decode.ChangeLog;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a tool's envelope has its parts, for code that looks at records without decoding them.
 *
 * @param marks sets of top-level fields, one of which every change has in full
 * @param after the field with the row after a change, or with a list of such rows
 * @param before the same for old values; null if it is any field that is not in a mark
 * @param echoes the paths of fields that may repeat a row's values, and that no row needs
 * @param names the fields that are the same in all changes of a row, with the table's name first
 */
public record EnvelopeLayout(
    List<Set<String>> marks,
    String after,
    @Nullable String before,
    List<List<String>> echoes,
    List<List<String>> names) {

  private static final EnvelopeLayout DEBEZIUM =
      new EnvelopeLayout(
          List.of(Set.of("op", "source"), Set.of("op", "before"), Set.of("op", "after")),
          "after",
          "before",
          paths("source.query", "updateDescription", "patch", "filter"),
          paths(
              "source.table",
              "source.schema",
              "source.db",
              "source.name",
              "source.keyspace",
              "source.collection"));

  private static final EnvelopeLayout CANAL =
      new EnvelopeLayout(
          List.of(Set.of("type", "es", "data")),
          "data",
          "old",
          paths("sql"),
          paths("table", "database"));

  private static final EnvelopeLayout MAXWELL =
      new EnvelopeLayout(
          List.of(Set.of("type", "ts", "database", "data")),
          "data",
          "old",
          paths("query", "primary_key"),
          paths("table", "database"));

  private static final EnvelopeLayout OGG =
      new EnvelopeLayout(
          List.of(Set.of("op_type", "after"), Set.of("op_type", "before")),
          "after",
          "before",
          paths("tokens"),
          paths("table"));

  private static final EnvelopeLayout DMS =
      new EnvelopeLayout(
          List.of(Set.of("metadata", "data")),
          "data",
          null,
          paths("metadata.partition-key-value"),
          paths("metadata.table-name", "metadata.schema-name"));

  /** That of this tool. */
  public static EnvelopeLayout of(ChangeLog.Tool tool) {
    return switch (tool) {
      case DEBEZIUM -> DEBEZIUM;
      case CANAL -> CANAL;
      case MAXWELL -> MAXWELL;
      case OGG -> OGG;
      case DMS -> DMS;
    };
  }

  /** Whether a record with these top-level fields is a change in this envelope. */
  public boolean fits(Set<String> fields) {
    return marks.stream().anyMatch(fields::containsAll);
  }

  /** Those of a change's top-level fields that may hold old values. */
  public List<String> beforeAmong(Set<String> fields) {
    return before != null
        ? List.of(before)
        : fields.stream()
            .filter(field -> marks.stream().noneMatch(mark -> mark.contains(field)))
            .sorted()
            .toList();
  }

  private static List<List<String>> paths(String... dotted) {
    return Stream.of(dotted).map(path -> List.of(path.split("\\.", -1))).toList();
  }
}
