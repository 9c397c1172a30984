package io.tidewater.jobs.table;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The table properties that say how rows are keyed and ordered. Names are URL-encoded and parted by
 * commas, so that any name reads back as it was. A table that is only appended to has neither.
 */
final class RecordedKey {
  static final String KEY = "tidewater.key";
  static final String ORDER_BY = "tidewater.order-by";

  private static final String WAY_OUT = "; undo that change, or choose a new table.name";

  private RecordedKey() {}

  static Map<String, String> properties(WantedTable table) {
    return table.key().isEmpty()
        ? Map.of()
        : Map.of(KEY, encode(table.key()), ORDER_BY, encode(table.orderBy()));
  }

  static List<String> differences(WantedTable table, Map<String, String> recorded) {
    String key = recorded.get(KEY);
    if (key == null) {
      return List.of();
    }
    if (table.key().isEmpty()) {
      return List.of("the table is keyed by [" + key + "], but the pipeline has no key" + WAY_OUT);
    }
    List<String> differences = new ArrayList<>();
    compare("keyed", key, table.key(), differences);
    compare("ordered", recorded.get(ORDER_BY), table.orderBy(), differences);
    return differences;
  }

  private static void compare(
      String verb, @Nullable String recorded, List<String> names, List<String> differences) {
    String wanted = encode(names);
    if (recorded != null && !recorded.equals(wanted)) {
      differences.add(
          "the table is %s by [%s], but the pipeline by [%s]".formatted(verb, recorded, wanted)
              + WAY_OUT);
    }
  }

  static String encode(List<String> names) {
    return names.stream()
        .map(name -> URLEncoder.encode(name, StandardCharsets.UTF_8))
        .collect(Collectors.joining(","));
  }
}
