package io.tidewater.jobs.pipeline;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Substitutes environment variables in a scalar. What is substituted is never looked at again. */
record Variables(Map<String, String> environment, Problems problems) {
  // An escape, a variable with or without a default, or a beginning that is neither.
  private static final Pattern USE =
      Pattern.compile("(\\$\\$\\{)|\\$\\{([A-Za-z_]\\w*+)(?::-([^}]*+))?}|\\$\\{");

  Value.Content substitute(String written, int line) {
    StringBuilder text = new StringBuilder();
    StringBuilder shown = new StringBuilder();
    boolean complete = true;
    int end = 0;
    Matcher use = USE.matcher(written);
    while (use.find()) {
      text.append(written, end, use.start());
      shown.append(written, end, use.start());
      end = use.end();
      if (use.group(1) != null) {
        text.append("${");
        shown.append("${");
        continue;
      }
      String name = use.group(2);
      String fallback = use.group(3);
      if (name == null || (fallback != null && fallback.contains("${"))) {
        problems.add(
            line,
            "a '${' here does not begin a variable, or one variable is inside another",
            "write ${NAME} or ${NAME:-default}, or $${ for a literal ${");
        return Value.Nothing.REPORTED;
      }
      String value = environment.get(name);
      if (value == null && fallback == null) {
        problems.add(
            line,
            "the environment variable " + name + " is not set",
            "set it, or give a default: ${" + name + ":-default}");
        complete = false;
      }
      text.append(fallback != null && (value == null || value.isEmpty()) ? fallback : value);
      shown.append("${").append(name).append('}');
    }
    String rest = written.substring(end);
    return complete ? new Value.Text(text + rest, shown + rest) : Value.Nothing.REPORTED;
  }
}
