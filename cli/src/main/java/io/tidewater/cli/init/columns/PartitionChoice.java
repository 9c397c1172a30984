package io.tidewater.cli.init.columns;

import io.tidewater.cli.init.text.YamlWriter;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Writes the {@code table} block. */
public final class PartitionChoice {
  private PartitionChoice() {}

  /**
   * Partitions by the key if there is one, and otherwise by time.
   *
   * @param isColumn whether the table has a column of that name
   */
  public static void write(
      YamlWriter yaml,
      String table,
      Optional<String> key,
      String time,
      Predicate<String> isColumn) {
    yaml.gap();
    yaml.line(0, "table:");
    yaml.line(1, "name: " + YamlWriter.value(table));
    String column = key.orElse(time);
    // Iceberg names the partition field after the column, and no column may have that name.
    if (!column.equals(column.strip())
        || !column.matches("[\\p{L}\\w -]+")
        || column.matches("-?\\d+")
        || Stream.of("_bucket", "_bucket_16", "_day")
            .anyMatch(end -> isColumn.test(column + end))) {
      return;
    }
    yaml.comment(
        1,
        key.isPresent()
            ? "With buckets of the key, each writer reads only its own keys after a rescale."
            : "Queries on a span of time then read only its days.");
    String transform = (key.isPresent() ? "bucket(16, " : "day(") + column + ")";
    yaml.line(1, "partition-by: " + YamlWriter.list(List.of(transform)));
  }
}
