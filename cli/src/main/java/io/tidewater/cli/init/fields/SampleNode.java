package io.tidewater.cli.init.fields;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A JSON value, with the exact text of its numbers. */
public sealed interface SampleNode {
  SampleNode NULL = new Null();

  /** Whether this is null, or what Debezium writes in place of a value that it does not have. */
  boolean isBlank();

  record Null() implements SampleNode {
    @Override
    public boolean isBlank() {
      return true;
    }
  }

  record Scalar(String text, boolean quoted) implements SampleNode {
    private static final Pattern FILLER =
        Pattern.compile("|false|0(\\.0+)?|AA==|1970-01-01([T ]00:00:00(\\.0+)?Z?)?");

    @Override
    public boolean isBlank() {
      return FILLER.matcher(text).matches();
    }
  }

  record Items(List<SampleNode> items) implements SampleNode {
    @Override
    public boolean isBlank() {
      return items.isEmpty();
    }
  }

  record Fields(Map<String, SampleNode> fields) implements SampleNode {
    @Override
    public boolean isBlank() {
      return false;
    }

    public SampleNode get(String name) {
      return fields.getOrDefault(name, NULL);
    }

    /** The value at a path, on which a name matches in another letter case if none is exact. */
    public SampleNode at(List<String> path) {
      String name = path.get(0);
      SampleNode value =
          fields.containsKey(name)
              ? get(name)
              : fields.keySet().stream()
                  .filter(name::equalsIgnoreCase)
                  .findFirst()
                  .map(this::get)
                  .orElse(NULL);
      return path.size() == 1
          ? value
          : value instanceof Fields inner ? inner.at(path.subList(1, path.size())) : NULL;
    }

    /** The payload, if this is Kafka Connect's wrapper around one. */
    public Fields unwrapped() {
      return fields.containsKey("schema") && get("payload") instanceof Fields payload
          ? payload
          : this;
    }

    public Fields only(Predicate<String> names) {
      Map<String, SampleNode> kept = new LinkedHashMap<>(fields);
      kept.keySet().removeIf(names.negate());
      return new Fields(kept);
    }

    /** The names of the fields that are not blank. */
    public List<String> filled() {
      return fields.keySet().stream().filter(name -> !get(name).isBlank()).toList();
    }

    public List<String> texts(List<String> names) {
      return names.stream().map(this::text).toList();
    }

    /** The text of a field; empty if it is missing, null or nested. */
    public String text(String name) {
      return get(name) instanceof Scalar scalar ? scalar.text() : "";
    }
  }
}
