package io.tidewater.jobs.pipeline.yaml.columns;

import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.text.TextParser;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks the values in a column's {@code min}, {@code max} and {@code allowed}. */
record ValueRules(TextParser parser) {
  /** The text, if it is a value of the type. */
  Optional<String> text(Value value) {
    return parse(value).flatMap(parsed -> value.text(""));
  }

  List<String> allowed(Value list) {
    if (list.items().isEmpty()) {
      list.reject("is empty", "for example: allowed: [new, paid]");
    }
    return list.items().stream().flatMap(item -> text(item).stream()).toList();
  }

  @SuppressWarnings("unchecked") // Both are values of one type that has an order.
  void checkRange(@Nullable Value min, @Nullable Value max) {
    Object low = bound(min);
    Object high = bound(max);
    if (min != null
        && max != null
        && low != null
        && high != null
        && ((Comparable<Object>) low).compareTo(high) > 0) {
      min.rejectText("is above max, " + max.quoted(), "swap the two");
    }
  }

  private @Nullable Object bound(@Nullable Value value) {
    Object bound = value == null ? null : parse(value).orElse(null);
    if (value != null && bound instanceof Number number && Double.isNaN(number.doubleValue())) {
      value.rejectText("is no bound", "write a number");
      return null;
    }
    return bound;
  }

  private Optional<Object> parse(Value value) {
    String form = "write " + parser.expected();
    String text = value.text(form).orElse(null);
    try {
      return text == null ? Optional.empty() : Optional.of(parser.parse(text));
    } catch (BadValueException e) {
      // The parser's message could reveal a variable's value.
      value.rejectText("is not a value of the column's type", form);
      return Optional.empty();
    }
  }
}
