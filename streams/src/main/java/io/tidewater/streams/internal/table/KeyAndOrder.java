package io.tidewater.streams.internal.table;

import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How a table's rows are keyed and ordered, and the table properties that record it. */
public final class KeyAndOrder {
  /** The property with the key columns. A table that is only appended to lacks it. */
  public static final String KEY = "tidewater.key";

  /** The property with the user's order columns. */
  public static final String ORDER_BY = "tidewater.order-by";

  private KeyAndOrder() {}

  /** The user's order, then the Kafka coordinates. An offset never comes without its epoch. */
  public static String[] version(RowShape rows) {
    return Stream.concat(rows.orderBy().stream(), SystemColumns.TIE_BREAKERS.stream())
        .flatMap(
            name ->
                name.equals(SystemColumns.OFFSET.name())
                    ? Stream.of(SystemColumns.EPOCH.name(), name)
                    : Stream.of(name))
        .distinct()
        .toArray(String[]::new);
  }

  /** Whether only their place in Kafka orders a key's records. */
  public static boolean isOrderedByOffset(RowShape rows) {
    return !rows.key().isEmpty() && SystemColumns.TIE_BREAKERS.containsAll(rows.orderBy());
  }

  /** The properties of a table with this key and order; none if there is no key. */
  public static Map<String, String> properties(List<String> key, List<String> orderBy) {
    return key.isEmpty() ? Map.of() : Map.of(KEY, encode(key), ORDER_BY, encode(orderBy));
  }

  /** URL-encoded and comma-separated, so that any name reads back as it was. */
  public static String encode(List<String> names) {
    return names.stream()
        .map(name -> URLEncoder.encode(name, StandardCharsets.UTF_8))
        .collect(Collectors.joining(","));
  }
}
