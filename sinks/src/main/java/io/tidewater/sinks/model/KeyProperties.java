package io.tidewater.sinks.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** The table properties that record how a table's rows are keyed and ordered. */
@Internal
public final class KeyProperties {
  /** The key columns. A table that is only appended to lacks it. */
  public static final String KEY = "tidewater.key";

  /** The user's order columns. */
  public static final String ORDER_BY = "tidewater.order-by";

  private KeyProperties() {}

  /** URL-encoded and comma-separated, so that any name reads back as it was. */
  public static String encode(List<String> names) {
    return names.stream()
        .map(name -> URLEncoder.encode(name, UTF_8))
        .collect(Collectors.joining(","));
  }

  /** The columns that one of the properties lists, by the names that they have today. */
  public static List<String> columnsIn(Table table, String property) {
    String stored = table.properties().getOrDefault(property, "");
    Types.StructType written = TableColumns.of(table, new Schema()).known().asStruct();
    List<String> names = new ArrayList<>();
    for (String each : stored.isEmpty() ? new String[0] : stored.split(",", -1)) {
      String name = URLDecoder.decode(each, UTF_8);
      NestedField column = written.field(name);
      names.add(column == null ? name : table.schema().findColumnName(column.fieldId()));
    }
    return names;
  }
}
