package io.tidewater.cli.init.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes YAML line by line. Text from the sample must go through one of the quoting methods. */
public final class YamlWriter {
  private static final int WIDTH = 100;
  private static final int MAX_SHOWN = 60;
  private static final Pattern PLAIN =
      Pattern.compile("(?!(?i:null|true|false|yes|no|on|off)$)[A-Za-z_][\\w.-]*+");

  private final List<String> lines;
  private final int margin;
  private String heading = "";

  public YamlWriter() {
    this(new ArrayList<>(), 0);
  }

  private YamlWriter(List<String> lines, int margin) {
    this.lines = lines;
    this.margin = margin;
  }

  /** Goes on with the same text, for an entry of a top-level list whose first line is written. */
  public YamlWriter inEntry() {
    return new YamlWriter(lines, 2);
  }

  /** A line that is written only if the next one is below it. */
  void headingIfNeeded(String text) {
    heading = text;
  }

  /** A name before a colon. Variables are not substituted there. */
  public static String key(String name) {
    if (PLAIN.matcher(name).matches()) {
      return name;
    }
    var quoted = new StringBuilder("\"");
    name.codePoints().forEach(each -> quoted.append(escape(each)));
    return quoted.append('"').toString();
  }

  /** A value that stays as it is, even if it looks like a variable. */
  public static String value(String text) {
    return key(text.replace("${", "$${"));
  }

  public static String list(List<String> texts) {
    return texts.stream().map(YamlWriter::value).collect(Collectors.joining(", ", "[", "]"));
  }

  /** A name or value for a comment: on one line, and not too long. */
  public static String shown(String text) {
    return key(text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text);
  }

  public void line(int depth, String text) {
    if (depth > 0 && !heading.isEmpty()) {
      lines.add("  ".repeat(margin) + heading);
    }
    heading = "";
    lines.add("  ".repeat(margin + depth) + text);
  }

  /** A line with a comment at its end, unless that is empty. */
  public void line(int depth, String text, String comment) {
    line(depth, comment.isEmpty() ? text : text + "  # " + comment);
  }

  /** A comment on lines of its own. */
  public void comment(int depth, String text) {
    var line = new StringBuilder("#");
    for (String word : text.split(" ", -1)) {
      if (line.length() > 1 && 2 * (margin + depth) + line.length() + word.length() >= WIDTH) {
        line(depth, line.toString());
        line.setLength(1);
      }
      line.append(' ').append(word);
    }
    line(depth, line.toString());
  }

  /** Writes the blank line between two blocks. An entry has none. */
  public void gap() {
    if (margin == 0) {
      lines.add("");
    }
  }

  public String text() {
    return String.join("\n", lines);
  }

  private static String escape(int codePoint) {
    if (codePoint == '"' || codePoint == '\\') {
      return "\\" + (char) codePoint;
    }
    return switch (Character.getType(codePoint)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR,
          Character.SURROGATE,
          Character.PRIVATE_USE,
          Character.UNASSIGNED ->
          (Character.isBmpCodePoint(codePoint) ? "\\u%04X" : "\\U%08X").formatted(codePoint);
      default -> Character.toString(codePoint);
    };
  }
}
