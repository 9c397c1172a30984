package io.tidewater.operators.format.internal.evolution;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.format.internal.values.ValueCursor;
import io.tidewater.operators.format.internal.values.ValueWriter;
import java.io.IOException;
import java.util.function.Function;

/** Copies the value at a cursor, and wraps or unwraps the union branches in it. */
interface UnionRewrite {
  UnionRewrite COPY = (in, out) -> out.copy(in);

  /** The value is not null. */
  void apply(ValueCursor in, ValueWriter out) throws IOException;

  default void applyUnlessNull(ValueCursor in, ValueWriter out) throws IOException {
    if (in.isAt(JsonToken.VALUE_NULL)) {
      out.nullValue();
    } else {
      apply(in, out);
    }
  }

  static UnionRewrite ofFields(Function<String, UnionRewrite> fields) {
    return (in, out) -> {
      out.startObject();
      for (String name = in.nextName(); name != null; name = in.nextName()) {
        in.next();
        out.name(name);
        fields.apply(name).applyUnlessNull(in, out);
      }
      out.endObject();
    };
  }

  static UnionRewrite ofElements(UnionRewrite element) {
    return (in, out) -> {
      out.startArray();
      while (in.next() != JsonToken.END_ARRAY) {
        element.applyUnlessNull(in, out);
      }
      out.endArray();
    };
  }

  /** Makes the value the only field of an object. */
  static UnionRewrite wrapping(String name, UnionRewrite value) {
    return (in, out) -> {
      out.startObject();
      out.name(name);
      value.apply(in, out);
      out.endObject();
    };
  }

  /** Makes the value the only element of an array. */
  static UnionRewrite inList(UnionRewrite value) {
    return (in, out) -> {
      out.startArray();
      value.apply(in, out);
      out.endArray();
    };
  }

  /**
   * Takes an object of one field. If that has this name, its value takes the object's place.
   *
   * @param others writes the value of a field of any other name
   */
  static UnionRewrite unwrapping(
      String name, UnionRewrite value, Function<String, UnionRewrite> others) {
    return (in, out) -> {
      in.next();
      String only = in.name();
      in.next();
      (only.equals(name) ? value : others.apply(only)).applyUnlessNull(in, out);
      in.next();
    };
  }
}
