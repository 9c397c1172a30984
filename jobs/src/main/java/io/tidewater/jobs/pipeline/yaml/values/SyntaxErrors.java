package io.tidewater.jobs.pipeline.yaml.values;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;

/** Puts YAML syntax errors into plain words, without quoting a line that may hold a secret. */
final class SyntaxErrors {
  private static final Pattern TAB_INDENT = Pattern.compile("^ *\t");
  private static final Pattern ODD_SPACE = Pattern.compile("(^ *|:)[\\p{Z}&&[^ ]]");

  private SyntaxErrors() {}

  private record Explanation(String cause, String suggestion) {}

  static InvalidPipelineException explain(
      MarkedYamlEngineException error, String text, Problems problems) {
    String what = error.getContext() + " " + error.getProblem();
    // For something left open, the place where it began is the one to look at.
    boolean leftOpen =
        Stream.of("quoted scalar", "simple key", "flow mapping", "flow sequence")
            .anyMatch(what::contains);
    Optional<Mark> mark =
        leftOpen && !what.contains("escape") ? error.getContextMark() : error.getProblemMark();
    List<String> lines = text.lines().toList();
    int line = Math.min(YamlSyntax.line(mark), lines.size());
    // Such a space makes its line a text that runs on, so the parser trips only on the next.
    if (what.contains("mapping values")
        && line > 1
        && ODD_SPACE.matcher(lines.get(line - 2)).find()) {
      line--;
    }
    Explanation explanation = explain(what, lines.get(line - 1));
    return problems.fatal(line, "not valid YAML: " + explanation.cause(), explanation.suggestion());
  }

  private static Explanation explain(String what, String line) {
    if (what.contains("(TAB)") || TAB_INDENT.matcher(line).find()) {
      return new Explanation("this line has a tab", "use spaces instead of tabs");
    }
    if (line.startsWith("```")) {
      return new Explanation("this line is a Markdown code fence", "remove the lines with ```");
    }
    if (what.contains("escape")) {
      return new Explanation(
          "a backslash in double quotes begins an unknown escape",
          "use single quotes, in which a backslash is just a backslash");
    }
    if (what.contains("quoted scalar")) {
      return new Explanation("a quote is not closed", "add the closing quote");
    }
    if (what.contains("alias") || what.contains("anchor") || what.contains("cannot start any")) {
      return new Explanation(
          "a value begins with one of * & @ % `, or is an alias without an anchor",
          "put the value in quotes");
    }
    if (ODD_SPACE.matcher(line).find()) {
      return new Explanation(
          "this line has a no-break or other unusual space", "replace it with a plain space");
    }
    if (line.contains("struct<")) {
      return new Explanation(
          "a struct type with ': ' in it needs quotes", "for example: \"struct<a: int, b: long>\"");
    }
    if (what.contains("flow")) {
      return line.contains("${") || line.contains("fixed[")
          ? new Explanation(
              "inside [...] or {...}, a value with brackets of its own needs quotes",
              "for example: [\"${TOPIC}\"] or {type: \"fixed[16]\"}")
          : new Explanation(
              "a [ or { is not closed, or a comma is missing",
              "for example: [a, b] or {a: 1, b: 2}");
    }
    if (what.contains("simple key")) {
      return new Explanation(
          "this line has no ': ' after its name", "write it as name: value, with the space");
    }
    if (what.contains("mapping values")) {
      return new Explanation(
          "a ': ' stands where no name can",
          "check the indentation and the colon of the line above, and quote a value with ': '");
    }
    return new Explanation(
        "this line does not fit the block that it is in",
        "indent it like its neighbours, and check its quotes and brackets");
  }
}
