package io.tidewater.jobs.pipeline.yaml.values;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A value in the file, which knows where it stands and reports its own mistakes. */
public record Value(String path, int line, Content content, Problems problems) {
  private static final int MAX_SHOWN = 80;

  /** What a value holds. */
  sealed interface Content {}

  /** A scalar. Messages may use {@code shown}, which names variables in place of their text. */
  public record Text(String text, String shown, Template template) implements Content {
    public Text(String text, String shown) {
      this(text, shown, Template.literal(text));
    }
  }

  /** A list. */
  public record Items(List<Value> items) implements Content {}

  /** A map, in the file's order. */
  public record Entries(Map<String, Value> entries) implements Content {}

  /** Nothing was written, or what was written has been reported already. */
  public enum Nothing implements Content {
    EMPTY,
    REPORTED
  }

  /** The text of a scalar; anything else is a mistake. */
  public Optional<String> text(String suggestion) {
    if (content instanceof Text scalar) {
      return Optional.of(scalar.text());
    }
    rejectKind("a single value", suggestion);
    return Optional.empty();
  }

  /** The items of a list, or this value as the only one. */
  public List<Value> items() {
    return content instanceof Items list ? list.items() : List.of(this);
  }

  /** The entries of a map; anything else is a mistake. */
  public Optional<Map<String, Value>> entries(String suggestion) {
    if (content instanceof Entries map) {
      return Optional.of(map.entries());
    }
    rejectKind("a map of names to values", suggestion);
    return Optional.empty();
  }

  /** Whether nothing is written here but, at most, empty quotes or brackets. */
  public boolean isBlank() {
    return content == Nothing.EMPTY
        || (content instanceof Text scalar && scalar.text().isBlank())
        || (content instanceof Items list && list.items().isEmpty())
        || (content instanceof Entries map && map.entries().isEmpty());
  }

  /** A piece of this scalar, which is as careful about substituted text as the whole. */
  public Value part(String text) {
    String shown =
        content instanceof Text whole && !whole.shown().equals(whole.text()) ? whole.shown() : text;
    return new Value(path, line, new Text(text, shown), problems);
  }

  /** The scalar, for a message. */
  public String quoted() {
    return quote(content instanceof Text scalar ? scalar.shown() : "");
  }

  public static String quote(String text) {
    return "'" + (text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text) + "'";
  }

  /** Reports a mistake in a sentence that begins with the path. */
  public void reject(String predicate, String suggestion) {
    problems.add(line, (path.isEmpty() ? "the file" : path) + " " + predicate, suggestion);
  }

  /** Reports a mistake in a sentence that begins with the path and the text. */
  public void rejectText(String predicate, String suggestion) {
    problems.add(line, path + ": " + quoted() + " " + predicate, suggestion);
  }

  public void advise(String cause, String suggestion) {
    problems.advise(line, cause, suggestion);
  }

  private void rejectKind(String expected, String suggestion) {
    if (content == Nothing.EMPTY) {
      reject("has no value", suggestion);
    } else if (content != Nothing.REPORTED) {
      String found =
          content instanceof Text
              ? "a single value"
              : content instanceof Items ? "a list" : "a map";
      reject("must be " + expected + ", not " + found, suggestion);
    }
  }
}
