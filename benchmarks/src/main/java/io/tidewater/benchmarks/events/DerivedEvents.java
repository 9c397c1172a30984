package io.tidewater.benchmarks.events;

import java.util.List;
import org.apache.iceberg.Schema;

/** Events that are made of others, one for one, and are like those unless they say otherwise. */
public interface DerivedEvents extends Events {
  Events orders();

  @Override
  default int count() {
    return orders().count();
  }

  @Override
  default Schema columns() {
    return orders().columns();
  }

  @Override
  default int keys() {
    return orders().keys();
  }

  @Override
  default int keyOf(int event) {
    return orders().keyOf(event);
  }

  @Override
  default long versionOf(int event) {
    return orders().versionOf(event);
  }

  @Override
  default List<Object> row(int event) {
    return orders().row(event);
  }
}
