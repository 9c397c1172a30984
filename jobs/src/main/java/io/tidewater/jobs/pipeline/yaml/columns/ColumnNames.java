package io.tidewater.jobs.pipeline.yaml.columns;

import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Checks the names of the columns, or of one struct's fields. */
public final class ColumnNames {
  private final Map<String, String> quotedByLowerCase = new HashMap<>();

  /** Whether the name can be used beside the earlier ones; if not, {@code at} reports why. */
  boolean add(Value at, String name) {
    if (name.isBlank()) {
      at.reject("has a field without a name", "for example: order_id: string");
      return false;
    }
    String earlier = quotedByLowerCase.putIfAbsent(name.toLowerCase(Locale.ROOT), at.quoted());
    if (earlier != null) {
      at.rejectText(
          "is the same name as " + earlier + " to engines that ignore case",
          "rename one; a column can read a field of another name with from:");
    }
    return earlier == null;
  }

  /** The name of a map's entry, as a value that stands where the entry does. */
  public static Value keyOf(Value map, String name, Value entry) {
    return new Value(map.path(), entry.line(), new Value.Text(name, name), map.problems());
  }
}
