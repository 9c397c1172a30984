package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's name, in which {@code {topic}}, {@code {1}} and {@code {field:path}} stand for texts.
 *
 * @param groups the groups of the topic pattern that it uses, in ascending order; 0 is the whole
 *     topic
 * @param field the path of the field; empty if it uses none
 */
record NameTemplate(String text, List<Integer> groups, List<String> field) implements Serializable {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]*+)}");
  private static final Pattern GROUP = Pattern.compile("[1-9]\\d?");
  private static final String TOPIC = "topic";
  private static final String FIELD = "field:";

  /** Stands for a placeholder, whose path may have dots. No name has a control character. */
  private static final String HOLE = "\0";

  /** Reports its mistakes at the given value. */
  static NameTemplate read(String text, int groupCount, Value at) {
    Set<Integer> groups = new TreeSet<>();
    List<String> field = List.of();
    Matcher found = PLACEHOLDER.matcher(text);
    while (found.find()) {
      String inside = found.group(1);
      if (inside.equals(TOPIC)) {
        groups.add(0);
      } else if (GROUP.matcher(inside).matches()) {
        if (Integer.parseInt(inside) <= groupCount) {
          groups.add(Integer.valueOf(inside));
        } else {
          at.rejectText(
              "uses a group that source.topic-pattern does not have",
              "put that part of the pattern in parentheses, or use {topic}");
        }
      } else if (!inside.startsWith(FIELD)) {
        at.rejectText(
            "has an unknown placeholder",
            "use {topic}, {field:type}, or {1} for a group of the pattern");
      } else if (!field.isEmpty()) {
        at.rejectText(
            "uses more than one field", "keep one, and tell the rest apart with entries and when");
      } else {
        field = List.of(inside.substring(FIELD.length()).split("\\.", -1));
        if (field.stream().anyMatch(name -> name.isEmpty() || !name.equals(name.strip()))) {
          at.rejectText(
              "has a field name that is empty, or begins or ends with a space",
              "for example: {field:meta.type}");
        } else if (masked(text.substring(found.end())).contains(".")) {
          at.rejectText(
              "lets a record choose the namespace", "use {field:...} only after the last dot");
        }
      }
    }
    if (masked(text).contains("{") || masked(text).contains("}")) {
      at.rejectText("has a brace that belongs to no placeholder", "for example: 'mirror.{topic}'");
    } else if (text.contains(".") && !masked(text).contains(".")) {
      at.rejectText("has no namespace", "for example: 'events.{field:meta.type}'");
    }
    return new NameTemplate(text, List.copyOf(groups), field);
  }

  boolean isFixed() {
    return groups.isEmpty() && field.isEmpty();
  }

  /**
   * The name for texts that {@link NameText} allows.
   *
   * @param captures the texts of the {@link #groups}
   */
  String fill(List<String> captures, @Nullable String fieldText) {
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(
            found -> {
              String inside = found.group(1);
              return NameText.inName(
                  inside.startsWith(FIELD)
                      ? Objects.requireNonNull(fieldText)
                      : captures.get(
                          groups.indexOf(inside.equals(TOPIC) ? 0 : Integer.parseInt(inside))));
            });
  }

  /** The levels of its namespace, and then the table. */
  List<NamePart> parts() {
    return Stream.of(masked(text).split("\\.", -1)).map(NamePart::new).toList();
  }

  List<NamePart> namespace() {
    List<NamePart> parts = parts();
    return List.copyOf(parts.subList(0, parts.size() - 1));
  }

  private static String masked(String text) {
    return PLACEHOLDER.matcher(text).replaceAll(HOLE);
  }

  /** What stands between two dots. */
  record NamePart(String text) implements Serializable {
    boolean isFixed() {
      return !text.contains(HOLE);
    }

    /** Whether a name begins and ends as this does, in any case. */
    boolean mayGive(String name) {
      if (isFixed()) {
        return text.equalsIgnoreCase(name);
      }
      int after = text.length() - text.lastIndexOf(HOLE) - 1;
      return name.regionMatches(true, 0, text, 0, text.indexOf(HOLE))
          && name.regionMatches(true, name.length() - after, text, text.length() - after, after);
    }
  }
}
