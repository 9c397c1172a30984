package io.tidewater.streams.internal.table;

import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.sinks.model.KeyProperties;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a table's rows are keyed and ordered, and the table properties that record it. */
public final class KeyAndOrder {
  /** The property with the key columns. A table that is only appended to lacks it. */
  public static final String KEY = KeyProperties.KEY;

  /** The property with the user's order columns. */
  public static final String ORDER_BY = KeyProperties.ORDER_BY;

  /** The property that is true while a table takes partial updates. Most tables lack it. */
  public static final String PARTIAL = "tidewater.partial";

  private KeyAndOrder() {}

  /** Makes a sink keep only the highest version of each key, or of each column of partial rows. */
  public static TableSinkBuilder newestOfEachKey(TableSinkBuilder sink, RowShape rows) {
    sink.key(rows.rowKey().toArray(String[]::new)).orderBy(version(rows));
    if (rows.changeLog() != null && rows.deletes() != null) {
      sink.mirror();
    }
    return rows.isPartial() ? sink.partial() : sink;
  }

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

  /**
   * How a key and an order differ from those that a table's properties record.
   *
   * @param writer what the sentences call the job
   */
  public static List<String> differences(
      Map<String, String> recorded, String writer, List<String> key, List<String> orderBy) {
    String recordedKey = recorded.get(KEY);
    if (recordedKey == null) {
      return List.of();
    }
    if (key.isEmpty()) {
      return List.of(
          "the table is keyed by [%s], but %s has no key".formatted(recordedKey, writer));
    }
    return Stream.concat(
            difference("keyed", recordedKey, writer, key),
            difference("ordered", recorded.get(ORDER_BY), writer, orderBy))
        .toList();
  }

  private static Stream<String> difference(
      String verb, @Nullable String recorded, String writer, List<String> names) {
    String wanted = encode(names);
    return recorded == null || recorded.equals(wanted)
        ? Stream.empty()
        : Stream.of(
            "the table is %s by [%s], but %s by [%s]".formatted(verb, recorded, writer, wanted));
  }

  /** The key that a table's properties record; empty if none. */
  public static List<String> keyIn(Map<String, String> properties) {
    return Stream.ofNullable(properties.get(KEY))
        .flatMap(key -> Stream.of(key.split(",", -1)))
        .map(name -> URLDecoder.decode(name, StandardCharsets.UTF_8))
        .toList();
  }

  /** URL-encoded and comma-separated, so that any name reads back as it was. */
  public static String encode(List<String> names) {
    return KeyProperties.encode(names);
  }
}
