package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The columns of a change without a schema. Its row names them all, even those that are null. */
final class ImageFields {
  private static final int MAX_KNOWN = 256;

  private final PayloadParser parser = new PayloadParser();
  private final Map<Long, SourceFields> known = new HashMap<>();

  /**
   * Rows of JSON text that have the same names get the same instance. Null if the row cannot be
   * parsed.
   */
  @Nullable SourceFields of(Payload row, List<String> unchanged) {
    if (!(row instanceof JsonPayload text)) {
      return read(row, unchanged);
    }
    if (known.size() >= MAX_KNOWN) {
      known.clear();
    }
    return known.computeIfAbsent(
        31 * hashOfNames(text) + unchanged.hashCode(), hash -> read(row, unchanged));
  }

  private @Nullable SourceFields read(Payload row, List<String> unchanged) {
    Set<String> names = new HashSet<>(unchanged);
    try (ValueCursor cursor = parser.open(row)) {
      cursor.next();
      for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
        names.add(name);
        cursor.next();
        cursor.skipChildren();
      }
    } catch (IOException e) {
      return null;
    }
    return new SourceFields(names, Set.of(), true);
  }

  /** Over the top-level names of an object that is known to be sound. Parsing costs far more. */
  private static long hashOfNames(JsonPayload row) {
    byte[] json = row.json();
    long hash = 0;
    int depth = 0;
    boolean isName = true;
    for (int i = row.start(); i < row.end(); i++) {
      switch (json[i]) {
        case '{', '[' -> depth++;
        case '}', ']' -> depth--;
        case ':' -> isName = false;
        case ',' -> isName = depth == 1;
        case '"' -> {
          do {
            hash = isName ? 1_000_003 * hash + json[i] : hash;
            i += json[i] == '\\' ? 2 : 1;
          } while (i < row.end() && json[i] != '"');
        }
        default -> {}
      }
    }
    return hash;
  }
}
