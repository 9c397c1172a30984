package io.tidewater.jobs.many;

import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;

/** A pipeline with many tables, with its catalog and brokers at hand. */
public interface ConnectedTables {
  /** With the connections that have been resolved so far. */
  TableSet set();

  /** The catalog, which the caller must not close. */
  Catalog catalog() throws InterruptedException;

  /** The brokers. Once this has returned, {@link #set} names them too. */
  KafkaAccess kafka() throws IOException, InterruptedException;

  /** The one table that a repair or a replay is to serve, if not all. */
  default Optional<TableRoute> only() {
    return Optional.empty();
  }

  /** The tables that exist, in the order of their names; of those, {@link #only} if it is given. */
  default List<TableRoute> existing() throws InterruptedException {
    Optional<TableRoute> only = only();
    return only.isPresent()
        ? TableInventory.findOne(set(), catalog(), only.get().table()).stream().toList()
        : TableInventory.find(set(), catalog());
  }

  /** One of its tables, as a pipeline of its own. */
  default ConnectedPipeline table(TableRoute route) throws InterruptedException {
    return new RoutedPipeline(set().fileOf(route), catalog());
  }
}
