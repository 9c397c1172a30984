package io.tidewater.jobs.pipeline.yaml.values;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ScannerException;

/**
 * Puts YAML syntax errors into plain words, without quoting a line that may hold a secret. It goes
 * by the characters at the two places that the parser reports: where it stopped, and where the
 * construct that it was reading began.
 */
final class SyntaxErrors {
  private static final Pattern TAB_INDENT = Pattern.compile("^ *\t");
  private static final Pattern ODD_SPACE = Pattern.compile("(^ *|:)[\\p{Z}&&[^ ]]");
  private static final Pattern ENDS_IN_ESCAPE = Pattern.compile("\\\\[xuU]?\\z");

  private SyntaxErrors() {}

  private record Explanation(String cause, String suggestion) {}

  private enum Fault {
    TAB,
    ESCAPE,
    INDICATOR,
    STRAY_COLON,
    OPEN_QUOTE,
    OPEN_BRACKET,
    MISSING_COLON,
    OTHER
  }

  static InvalidPipelineException explain(
      MarkedYamlEngineException error, String text, Problems problems) {
    Fault fault = faultOf(error, text);
    // For something left open, the place where it began is the one to look at.
    boolean isLeftOpen =
        fault == Fault.OPEN_BRACKET || (error instanceof ScannerException && fault != Fault.ESCAPE);
    Optional<Mark> mark =
        error.getContextMark().filter(start -> isLeftOpen).or(error::getProblemMark);
    List<String> lines = text.lines().toList();
    int line = Math.min(YamlSyntax.line(mark), lines.size());
    // An unusual space joins its line to the next, so the parser stops one line late.
    if (fault == Fault.STRAY_COLON && line > 1 && ODD_SPACE.matcher(lines.get(line - 2)).find()) {
      line--;
    }
    Explanation explanation = explain(fault, lines.get(line - 1));
    return problems.fatal(line, "not valid YAML: " + explanation.cause(), explanation.suggestion());
  }

  private static Fault faultOf(MarkedYamlEngineException error, String text) {
    int stop = error.getProblemMark().map(mark -> offset(mark, text)).orElse(text.length());
    int start = error.getContextMark().map(mark -> offset(mark, text)).orElse(stop);
    if (isAt(text, start, "\t")) {
      return Fault.TAB;
    }
    if (!(error instanceof ScannerException)) {
      if (start == text.length() || isAt(text, start, "[{")) {
        return Fault.OPEN_BRACKET;
      }
      return start == stop && isAt(text, stop, "*") ? Fault.INDICATOR : Fault.OTHER;
    }
    if (isAt(text, start, "\"") && ENDS_IN_ESCAPE.matcher(text).region(start, stop).find()) {
      return Fault.ESCAPE;
    }
    if (isAt(text, start, "\"'")) {
      return Fault.OPEN_QUOTE;
    }
    if (isAt(text, start, "*&@%`")) {
      return Fault.INDICATOR;
    }
    if (start == stop) {
      return isAt(text, stop, ":") ? Fault.STRAY_COLON : Fault.OTHER;
    }
    return isAt(text, start, "|>!") ? Fault.OTHER : Fault.MISSING_COLON;
  }

  private static int offset(Mark mark, String text) {
    return text.offsetByCodePoints(
        0, Math.min(mark.getIndex(), text.codePointCount(0, text.length())));
  }

  private static boolean isAt(String text, int offset, String anyOf) {
    return offset < text.length() && anyOf.indexOf(text.charAt(offset)) >= 0;
  }

  private static Explanation explain(Fault fault, String line) {
    if (fault == Fault.TAB || TAB_INDENT.matcher(line).find()) {
      return new Explanation("this line has a tab", "use spaces instead of tabs");
    }
    if (line.startsWith("```")) {
      return new Explanation("this line is a Markdown code fence", "remove the lines with ```");
    }
    if (fault == Fault.ESCAPE) {
      return new Explanation(
          "a backslash in double quotes begins an unknown escape",
          "use single quotes, in which a backslash is just a backslash");
    }
    if (fault == Fault.OPEN_QUOTE) {
      return new Explanation("a quote is not closed", "add the closing quote");
    }
    if (fault == Fault.INDICATOR) {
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
    if (fault == Fault.OPEN_BRACKET) {
      return line.contains("${") || line.contains("fixed[")
          ? new Explanation(
              "inside [...] or {...}, a value with brackets of its own needs quotes",
              "for example: [\"${TOPIC}\"] or {type: \"fixed[16]\"}")
          : new Explanation(
              "a [ or { is not closed, or a comma is missing",
              "for example: [a, b] or {a: 1, b: 2}");
    }
    if (fault == Fault.MISSING_COLON) {
      return new Explanation(
          "this line has no ': ' after its name", "write it as name: value, with the space");
    }
    if (fault == Fault.STRAY_COLON) {
      return new Explanation(
          "a ': ' is in an unexpected place",
          "check the indentation and the colon of the line above, and quote a value with ': '");
    }
    return new Explanation(
        "this line does not fit the block that it is in",
        "indent it like its neighbours, and check its quotes and brackets");
  }
}
