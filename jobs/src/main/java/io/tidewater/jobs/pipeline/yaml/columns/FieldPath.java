package io.tidewater.jobs.pipeline.yaml.columns;

import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.List;

/** Reads the path of a record's field: dot-separated names, or a list of names. */
public final class FieldPath {
  private static final String FORM = "for example: address.city, or [address, city]";

  private FieldPath() {}

  public static List<String> read(Value value) {
    if (value.content() instanceof Value.Items list) {
      if (list.items().isEmpty()) {
        value.reject("is empty", FORM);
      }
      return list.items().stream().flatMap(item -> item.text(FORM).stream()).toList();
    }
    List<String> names =
        value.text(FORM).map(text -> List.of(text.split("\\.", -1))).orElse(List.of());
    if (names.contains("")) {
      value.rejectText("has an empty field name", FORM);
    }
    return names;
  }
}
