package io.tidewater.operators.format.internal.evolution;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.LimitException;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells the types of a record that has no schema from its values. A field without one is left out.
 */
final class TypeInference {
  private static final int MAX_DEPTH = 32;
  private static final int MAX_FIELDS = 10_000;
  private static final Decimal HUGE_INTEGER = new Decimal(38, 0);

  /** Of two scalars in one list, the later here holds both. */
  private static final List<ColumnType> NUMBERS =
      List.of(Simple.INT, Simple.LONG, HUGE_INTEGER, Simple.DOUBLE);

  private final PayloadParser parser = new PayloadParser();
  private final Node earlier = new Node(new int[1]);

  /** Null if the record is not an object, or is malformed. */
  @Nullable Struct of(Payload record) {
    return of(record, new Node(new int[1]));
  }

  /** The same, for the values of this record and of all that were passed here before it. */
  @Nullable Struct withEarlier(Payload record) {
    return of(record, earlier);
  }

  private @Nullable Struct of(Payload record, Node root) {
    try (ValueCursor cursor = parser.open(record)) {
      if (cursor.next() != JsonToken.START_OBJECT) {
        return null;
      }
      root.add(cursor, 0);
    } catch (LimitException e) {
      // With columns for the fields so far, the row's reader gets to the limit and names its place.
    } catch (IOException e) {
      return null;
    }
    return root.type() instanceof Struct struct ? struct : null;
  }

  /**
   * All values at one place. Where they differ in kind, the reader refuses some whatever is chosen.
   */
  private static final class Node {
    private final int[] count;
    private final Map<String, Node> fields = new LinkedHashMap<>();
    private @Nullable Node element;
    private @Nullable ColumnType scalar;

    Node(int[] count) {
      this.count = count;
    }

    void add(ValueCursor cursor, int depth) throws IOException {
      JsonToken token = cursor.token();
      if (token.isStructStart() && depth >= MAX_DEPTH) {
        cursor.skipChildren();
      } else if (token == JsonToken.START_OBJECT) {
        while (cursor.next() == JsonToken.FIELD_NAME) {
          Node field = fields.get(cursor.name());
          if (field == null && ++count[0] <= MAX_FIELDS) {
            field = new Node(count);
            fields.put(cursor.name(), field);
          }
          cursor.next();
          if (field == null) {
            cursor.skipChildren();
          } else {
            field.add(cursor, depth + 1);
          }
        }
      } else if (token == JsonToken.START_ARRAY) {
        element = element == null ? new Node(count) : element;
        while (cursor.next() != JsonToken.END_ARRAY) {
          element.add(cursor, depth + 1);
        }
      } else if (token != JsonToken.VALUE_NULL) {
        addScalar(scalarAt(cursor));
      }
    }

    @Nullable ColumnType type() {
      List<Field> known = new ArrayList<>();
      fields.forEach(
          (name, field) -> {
            ColumnType type = field.type();
            if (type != null) {
              known.add(new Field(name, type));
            }
          });
      if (!known.isEmpty()) {
        return new Struct(known);
      }
      ColumnType elements = element == null ? null : element.type();
      return elements == null ? scalar : new ListOf(elements);
    }

    private void addScalar(ColumnType type) {
      if (scalar == null || scalar.equals(type)) {
        scalar = type;
      } else if (NUMBERS.contains(scalar) && NUMBERS.contains(type)) {
        scalar = NUMBERS.get(Math.max(NUMBERS.indexOf(scalar), NUMBERS.indexOf(type)));
      } else {
        scalar = Simple.STRING;
      }
    }

    private static ColumnType scalarAt(ValueCursor cursor) throws IOException {
      return switch (cursor.token()) {
        case VALUE_STRING -> Simple.STRING;
        case VALUE_NUMBER_FLOAT -> Simple.DOUBLE;
        case VALUE_NUMBER_INT ->
            switch (cursor.wholeNumberType()) {
              case INT -> Simple.INT;
              case LONG -> Simple.LONG;
              default -> HUGE_INTEGER;
            };
        default -> Simple.BOOLEAN;
      };
    }
  }
}
