package io.tidewater.cli.demo;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Counts what is awkward about the stream. */
record StreamChapter(OrderStream stream) implements Chapter {

  @Override
  public String title() {
    return "Make an untidy stream of orders";
  }

  @Override
  public void tell(DemoContext stage, Narrator narrator) {
    Set<Order> seen = new HashSet<>();
    Map<String, Order> newest = new HashMap<>();
    int overtaken = 0;
    int afterDelete = 0;
    for (Order event : stream.events()) {
      if (!seen.add(event)) {
        continue;
      }
      Order before = newest.get(event.id());
      if (before == null || before.revision() < event.revision()) {
        newest.put(event.id(), event);
      } else {
        overtaken++;
        afterDelete += before.isDelete() ? 1 : 0;
      }
    }
    narrator.say(
        "%,d records about %,d orders, with %,d duplicates, %,d deletes and %,d bad record.",
        stream.messages().size(),
        newest.size(),
        stream.events().size() - seen.size(),
        seen.stream().filter(Order::isDelete).count(),
        OrderStream.BAD_RECORDS.size());
    narrator.say(
        "%,d updates arrive after a newer version of their order, %,d of them after its delete.",
        overtaken, afterDelete);
  }
}
