package io.tidewater.operators.format.internal.evolution;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.SourceFields;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The columns of a change without a schema. Its row names them all, even those that are null. */
final class ImageFields {
  private static final JsonFactory JSON = new JsonFactory();
  private static final int MAX_KNOWN = 256;

  private final Map<Long, SourceFields> known = new HashMap<>();

  /** The same instance for rows with the same names. Null if the row cannot be parsed. */
  @Nullable SourceFields of(Payload row, List<String> unchanged) {
    long hash = 31 * hashOfNames(row) + unchanged.hashCode();
    SourceFields fields = known.get(hash);
    if (fields != null) {
      return fields;
    }
    Set<String> names = new HashSet<>(unchanged);
    try (JsonParser parser = JSON.createParser(row.json(), row.start(), row.end() - row.start())) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        names.add(name);
        parser.nextToken();
        parser.skipChildren();
      }
    } catch (IOException e) {
      return null;
    }
    if (known.size() >= MAX_KNOWN) {
      known.clear();
    }
    fields = new SourceFields(names, Set.of(), true);
    known.put(hash, fields);
    return fields;
  }

  /** Over the top-level names of an object that is known to be sound. Parsing costs far more. */
  private static long hashOfNames(Payload row) {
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
