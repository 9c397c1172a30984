package io.tidewater.operators.format.internal.evolution;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The columns that the first rows of a change log without schemas give, by the rules for a field
 * that appears later. For use by one thread.
 */
public final class ValueColumns {
  /** As long as the bytes of a decimal with 38 digits can be. */
  private static final Pattern SHORT_BASE64 =
      Pattern.compile(
          "([A-Za-z0-9+/]{4}){0,5}[A-Za-z0-9+/]{2}([A-Za-z0-9+/]{2}|[A-Za-z0-9+/]=|==)");

  private static final EvolutionRules RULES = new EvolutionRules(false, Set.of(), false);

  private final TypeInference types = new TypeInference();
  private final PayloadParser parser = new PayloadParser();
  private final Set<String> padded = new TreeSet<>();
  private final Set<String> plain = new HashSet<>();

  /** Takes in a row, and gives the columns of all so far. A field that was always null has none. */
  public List<Column> with(Payload row) throws BadValueException {
    Struct fields = types.withEarlier(row);
    if (fields == null) {
      throw new BadValueException("its row has no value to take a column from");
    }
    noteTexts(row);
    TypeFit fit =
        new TypeFit(TypeFit.Evidence.VALUE, TypeFit.Freedom.ADD, RULES, new ArrayList<>());
    return fields.fields().stream()
        .map(field -> Column.of(field.name(), fit.ofNew(field.name(), field.type(), null)))
        .toList();
  }

  /** The fields whose texts are all short base64, as Kafka Connect writes a decimal's bytes. */
  public List<String> likelyBytes() {
    return padded.stream().filter(field -> !plain.contains(field)).toList();
  }

  private void noteTexts(Payload row) throws BadValueException {
    try (ValueCursor cursor = parser.open(row)) {
      cursor.next();
      for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
        String text = cursor.next() == JsonToken.VALUE_STRING ? cursor.text() : "";
        if (!text.isEmpty() && !SHORT_BASE64.matcher(text).matches()) {
          plain.add(name);
        } else if (text.endsWith("=")) {
          padded.add(name);
        }
        cursor.skipChildren();
      }
    } catch (IOException e) {
      throw new BadValueException("its row cannot be parsed");
    }
  }
}
