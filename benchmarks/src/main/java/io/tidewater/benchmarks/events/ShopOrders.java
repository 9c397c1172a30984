package io.tidewater.benchmarks.events;

import java.util.List;

/**
 * Orders that are dealt out evenly to shops by their key. Each shop has a table of its name.
 *
 * @param topic the one topic if they are mixed, or else what comes before the shop in each topic's
 *     name
 * @param isMixed whether all go to one topic, with their shop in a field
 */
public record ShopOrders(
    Orders orders, List<String> shops, String topic, int partitions, boolean isMixed)
    implements DerivedEvents {
  @Override
  public List<String> topics() {
    return isMixed ? List.of(topic) : shops.stream().map(this::topicOf).toList();
  }

  @Override
  public String topicOf(int event) {
    return isMixed ? topic : topicOf(shops.get(shopOf(keyOf(event))));
  }

  private String topicOf(String shop) {
    return topic + "." + shop;
  }

  /** The key's shop, as an index. Every shop has keys in every partition. */
  int shopOf(int key) {
    return key / partitions % shops.size();
  }

  @Override
  public String json(int event, List<Object> row) {
    String json = orders.json(event, row);
    return isMixed
        ? json.substring(0, json.length() - 1)
            + ",\"shop\":\""
            + shops.get(shopOf(keyOf(event)))
            + "\"}"
        : json;
  }
}
