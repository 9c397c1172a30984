package io.tidewater.benchmarks.events;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;

/** The same events, in a topic of another encoding. */
public record EncodedOrders(Events orders, OrderEncoding encoding, String registry)
    implements Events {
  @Override
  public String topic() {
    return orders.topic() + "-" + encoding.format();
  }

  @Override
  public int count() {
    return orders.count();
  }

  @Override
  public Schema columns() {
    return orders.columns();
  }

  @Override
  public int keys() {
    return orders.keys();
  }

  @Override
  public int keyOf(int event) {
    return orders.keyOf(event);
  }

  @Override
  public long versionOf(int event) {
    return orders.versionOf(event);
  }

  @Override
  public List<Object> row(int event) {
    return orders.row(event);
  }

  @Override
  public byte[] value(int event, List<Object> row) {
    return encoding.value(row);
  }

  @Override
  public Map<String, String> variables() {
    return Map.of("FORMAT", encoding.format(), "REGISTRY", registry);
  }
}
