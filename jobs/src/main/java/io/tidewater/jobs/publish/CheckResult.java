package io.tidewater.jobs.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a check last said, or the first time that it failed.
 *
 * @param column null unless the check is of one column
 * @param text the measure and its limit, for people
 */
public record CheckResult(CheckKind check, @Nullable String column, boolean passed, String text) {
  private static final String PREFIX = "check.";
  private static final String PASSED = "passed: ";
  private static final String FAILED = "failed: ";

  static List<CheckResult> in(Map<String, String> notes) {
    List<CheckResult> findings = new ArrayList<>();
    for (CheckKind check : CheckKind.values()) {
      String key = PREFIX + check.word();
      new TreeMap<>(notes)
          .forEach(
              (name, note) -> {
                if (name.equals(key) || name.startsWith(key + ".")) {
                  String column =
                      name.equals(key)
                          ? null
                          : URLDecoder.decode(name.substring(key.length() + 1), UTF_8);
                  findings.add(
                      new CheckResult(
                          check, column, note.startsWith(PASSED), note.substring(PASSED.length())));
                }
              });
    }
    return findings;
  }

  /** The check, with its column if it has one. */
  public String title() {
    return check.word() + (column == null ? "" : " of " + column);
  }

  String key() {
    return PREFIX + check.word() + (column == null ? "" : "." + URLEncoder.encode(column, UTF_8));
  }

  String note() {
    return (passed ? PASSED : FAILED) + text;
  }
}
