package io.tidewater.jobs.table;

import io.tidewater.streams.internal.table.KeyAndOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Compares a pipeline's key and order with those that its table records. */
final class RecordedKey {
  private static final String WAY_OUT = "; undo that change, or choose a new table.name";

  private RecordedKey() {}

  static List<String> differences(WantedTable table, Map<String, String> recorded) {
    String key = recorded.get(KeyAndOrder.KEY);
    if (key == null) {
      return List.of();
    }
    if (table.key().isEmpty()) {
      return List.of("the table is keyed by [" + key + "], but the pipeline has no key" + WAY_OUT);
    }
    List<String> differences = new ArrayList<>();
    compare("keyed", key, table.key(), differences);
    compare("ordered", recorded.get(KeyAndOrder.ORDER_BY), table.orderBy(), differences);
    return differences;
  }

  private static void compare(
      String verb, @Nullable String recorded, List<String> names, List<String> differences) {
    String wanted = KeyAndOrder.encode(names);
    if (recorded != null && !recorded.equals(wanted)) {
      differences.add(
          "the table is %s by [%s], but the pipeline by [%s]".formatted(verb, recorded, wanted)
              + WAY_OUT);
    }
  }
}
