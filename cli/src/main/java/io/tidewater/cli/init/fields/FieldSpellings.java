package io.tidewater.cli.init.fields;

import io.tidewater.cli.init.fields.SampleNode.Fields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The values of the fields whose names differ at most in letter case. */
public final class FieldSpellings {
  private final List<SampleNode> values = new ArrayList<>();
  private final Map<String, List<SampleNode>> bySpelling = new LinkedHashMap<>();
  private int lastObject = -1;
  private boolean clash;

  /** The fields of these objects, in the order in which they first appear. */
  static List<FieldSpellings> in(List<Fields> objects) {
    Map<String, FieldSpellings> byName = new LinkedHashMap<>();
    for (int object = 0; object < objects.size(); object++) {
      for (Map.Entry<String, SampleNode> field : objects.get(object).fields().entrySet()) {
        byName
            .computeIfAbsent(fold(field.getKey()), unused -> new FieldSpellings())
            .add(object, field.getKey(), field.getValue());
      }
    }
    return List.copyOf(byName.values());
  }

  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** Whether one object has two of the spellings, so that they are different fields. */
  boolean clash() {
    return clash;
  }

  public List<SampleNode> values() {
    return values;
  }

  Map<String, List<SampleNode>> bySpelling() {
    return bySpelling;
  }

  String commonest() {
    return Collections.max(
            bySpelling.entrySet(), Comparator.comparingInt(entry -> entry.getValue().size()))
        .getKey();
  }

  private void add(int object, String spelling, SampleNode value) {
    clash |= object == lastObject;
    lastObject = object;
    values.add(value);
    bySpelling.computeIfAbsent(spelling, unused -> new ArrayList<>()).add(value);
  }
}
