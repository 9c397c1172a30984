package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.format.internal.rules.HollowDeletes;
import io.tidewater.sinks.catalog.Catalogs;
import java.util.List;
import org.apache.iceberg.catalog.Catalog;

/**
 * Refuses to make a table in whose order Debezium's flattened deletes can lose. A table that exists
 * cannot change its order, so it goes on, and its hollow deletes are dead letters.
 */
final class FlattenedOrder {
  private FlattenedOrder() {}

  static List<String> differences(Pipeline pipeline, Catalog catalog) {
    List<String> unfit = HollowDeletes.unfitOrder(pipeline.target().rows());
    if (unfit.isEmpty()
        || Catalogs.find(catalog, pipeline.target().rowsTable().name()).isPresent()) {
      return List.of();
    }
    String remedy =
        !pipeline.target().rows().keepsEveryChange()
            ? "set upsert.order-by to [_kafka_offset]"
            : "set event-time.column to __source_ts_ms or _kafka_timestamp, and leave history.order-by out";
    return List.of(
        "its rows would be ordered by %s, but a delete that Debezium has flattened has only an old value or a zero there, and could lose to the row that it deletes; %s"
            .formatted(String.join(", ", unfit), remedy));
  }
}
