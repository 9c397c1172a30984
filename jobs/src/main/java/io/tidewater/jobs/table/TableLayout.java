package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;

/** A table's format version, partitioning and sort order, in the words of the pipeline file. */
record TableLayout(int formatVersion, List<String> partitionBy, List<String> sortBy) {

  /** A transform such as {@code bucket[16]}, taken apart; the number is 0 if it has none. */
  record Transform(String name, int number) {
    private static final Pattern NUMBERED = Pattern.compile("(\\w+)\\[(\\d+)]");

    static Transform parse(String text) {
      Matcher numbered = NUMBERED.matcher(text);
      return numbered.matches()
          ? new Transform(numbered.group(1), Integer.parseInt(numbered.group(2)))
          : new Transform(text, 0);
    }
  }

  /** With this format version, if the file names none. */
  static TableLayout of(Pipeline.Table table, int formatVersion) {
    return new TableLayout(
        Objects.requireNonNullElse(table.formatVersion(), formatVersion),
        table.partitionBy().stream().map(field -> term(field.transform(), field.column())).toList(),
        table.sortBy().stream()
            .map(field -> field.column() + (field.descending() ? " desc" : ""))
            .toList());
  }

  /** The schema gives the names of the columns. */
  static TableLayout of(Table table, Schema schema) {
    return new TableLayout(
        TableUtil.formatVersion(table),
        table.spec().fields().stream()
            .filter(field -> !field.transform().isVoid())
            .map(
                field ->
                    term(field.transform().toString(), schema.findColumnName(field.sourceId())))
            .toList(),
        table.sortOrder().fields().stream()
            .map(
                field ->
                    term(field.transform().toString(), schema.findColumnName(field.sourceId()))
                        + (field.direction() == SortDirection.DESC ? " desc" : ""))
            .toList());
  }

  @Override
  public String toString() {
    return String.join(", ", sortBy.isEmpty() ? aspects().subList(0, 2) : aspects());
  }

  List<String> aspects() {
    return List.of(
        "format " + formatVersion,
        partitionBy.isEmpty()
            ? "unpartitioned"
            : "partitioned by " + String.join(", ", partitionBy),
        sortBy.isEmpty() ? "unsorted" : "sorted by " + String.join(", ", sortBy));
  }

  private static String term(String transformText, String column) {
    Transform transform = Transform.parse(transformText);
    if (transform.name().equals("identity")) {
      return column;
    }
    String number = transform.number() == 0 ? "" : transform.number() + ", ";
    return transform.name() + "(" + number + column + ")";
  }
}
