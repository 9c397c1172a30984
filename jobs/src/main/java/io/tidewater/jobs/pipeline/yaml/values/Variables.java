package io.tidewater.jobs.pipeline.yaml.values;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Substitutes environment variables and files in a scalar. What is substituted is never looked at
 * again.
 */
record Variables(Map<String, String> environment, Problems problems) {
  // An escape, a variable with or without a default, a file, or a beginning that is none of them.
  private static final Pattern USE =
      Pattern.compile(
          "(\\$\\$\\{)|\\$\\{([A-Za-z_]\\w*+)(?::-([^}]*+))?}|\\$\\{file:([^}]++)}|\\$\\{");

  Value.Content substitute(String written, int line) {
    StringBuilder text = new StringBuilder();
    StringBuilder shown = new StringBuilder();
    List<Template.Piece> pieces = new ArrayList<>();
    boolean complete = true;
    int end = 0;
    Matcher use = USE.matcher(written);
    while (use.find()) {
      String before = written.substring(end, use.start()) + (use.group(1) == null ? "" : "${");
      text.append(before);
      shown.append(before);
      pieces.add(new Template.Literal(before));
      end = use.end();
      if (use.group(1) != null) {
        continue;
      }
      String name = use.group(2);
      if ((name == null && use.group(4) == null) || use.group().indexOf("${", 1) > 0) {
        problems.add(
            line,
            "a '${' here does not begin a variable, or one variable is inside another",
            "write ${NAME}, ${NAME:-default} or ${file:PATH}, or $${ for a literal ${");
        return Value.Nothing.REPORTED;
      }
      Template.Piece piece =
          name == null ? new Template.Contents(use.group(4)) : variable(name, use.group(3));
      pieces.add(piece);
      shown.append(name == null ? use.group() : "${" + name + "}");
      try {
        text.append(piece.fillIn(environment));
      } catch (IllegalStateException missing) {
        problems.add(
            line,
            String.valueOf(missing.getMessage()),
            name == null
                ? "check the path"
                : "set it, or give a default: ${" + name + ":-default}");
        complete = false;
      }
    }
    String rest = written.substring(end);
    pieces.add(new Template.Literal(rest));
    return complete
        ? new Value.Text(text + rest, shown + rest, new Template(pieces))
        : Value.Nothing.REPORTED;
  }

  /** Whether the default holds is settled here, so that no other process can see it differently. */
  private Template.Piece variable(String name, @Nullable String fallback) {
    return fallback != null && environment.getOrDefault(name, "").isEmpty()
        ? new Template.Literal(fallback)
        : new Template.Variable(name);
  }
}
