package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.columns.ColumnNames;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Quantities;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads the block {@code publish}.
 *
 * @param columns those of the pipeline's table
 */
record PublishReader(Options options, Columns columns) {
  private static final int MOST_MIN_RECORDS = 100_000_000;
  private static final List<Option> CHECKS =
      List.of(Option.PUBLISH_DEAD_SHARE, Option.NULL_SHARE, Option.ROW_COUNT, Option.FRESHNESS);

  Pipeline.@Nullable Publish read() {
    Value block = options.stated(Option.PUBLISH).orElse(null);
    if (block == null) {
      return null;
    }
    if (CHECKS.stream().allMatch(check -> options.filled(check).isEmpty())
        && !options.isExcused(Option.PUBLISH)) {
      block.advise("publish has no check, so all data passes", Option.PUBLISH.example());
    }
    return new Pipeline.Publish(
        options.stated(Option.PUBLISH_DEAD_SHARE).flatMap(Quantities::share).orElse(null),
        nullShares(),
        rowCount(),
        options
            .stated(Option.FRESHNESS)
            .flatMap(value -> Quantities.duration(value, 1))
            .orElse(null),
        options
            .get(Option.MIN_RECORDS)
            .flatMap(value -> Quantities.count(value, MOST_MIN_RECORDS))
            .orElse(1));
  }

  private Map<String, Double> nullShares() {
    Map<String, Double> shares = new TreeMap<>();
    options
        .filled(Option.NULL_SHARE)
        .ifPresent(
            block ->
                block
                    .entries(Option.NULL_SHARE.example())
                    .orElse(Map.of())
                    .forEach(
                        (name, value) -> {
                          boolean exists =
                              columns
                                  .find(ColumnNames.keyOf(block, name, value), Option.NULL_SHARE)
                                  .isPresent();
                          Quantities.share(value)
                              .filter(share -> exists)
                              .ifPresent(share -> shares.put(name, share));
                        }));
    return Collections.unmodifiableMap(shares);
  }

  private Pipeline.@Nullable RowCount rowCount() {
    if (options.filled(Option.ROW_COUNT).isEmpty()) {
      return null;
    }
    double min = options.stated(Option.ROW_COUNT_MIN).flatMap(Quantities::share).orElse(0.0);
    Optional<Value> stated = options.stated(Option.ROW_COUNT_MAX);
    double max = stated.flatMap(Quantities::multiple).orElse(Double.POSITIVE_INFINITY);
    return new Pipeline.RowCount(min, max);
  }
}
