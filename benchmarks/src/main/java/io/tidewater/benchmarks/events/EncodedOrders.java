package io.tidewater.benchmarks.events;

import java.util.List;
import java.util.Map;

/** The same events, in a topic of another encoding. */
public record EncodedOrders(Events orders, OrderEncoding encoding, String registry)
    implements DerivedEvents {
  @Override
  public String topic() {
    return orders.topic() + "-" + encoding.format();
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
