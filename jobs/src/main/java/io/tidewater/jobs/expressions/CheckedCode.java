package io.tidewater.jobs.expressions;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.commons.compiler.InternalCompilerException;
import org.codehaus.janino.SimpleCompiler;

/**
 * Puts {@link CheckedMath} and {@link QuietFunctions} into the code that Flink generates. By
 * itself, that code lets a whole number wrap around and turns a decimal that overflows into a null,
 * and no setting changes it.
 */
final class CheckedCode {
  private static final String MATH = CheckedMath.class.getName();
  private static final String WHOLE = "(byte|short|int|long)";
  private static final Pattern OPERATOR =
      Pattern.compile("= \\(" + WHOLE + "\\) \\((.+) ([-+*/]) (.+)\\);");
  private static final Pattern NEGATION = Pattern.compile("= \\(" + WHOLE + "\\) -\\((.+)\\);");
  private static final Pattern CAST = Pattern.compile("\\(\\(" + WHOLE + "\\)\\(");
  private static final Pattern DECIMAL_OPERATOR = decimalCall("add|subtract|multiply|divide");
  private static final Pattern DECIMAL_CAST = decimalCall("castToDecimal|castFrom");
  private static final Pattern REPLACED =
      Pattern.compile(
          "org\\.apache\\.flink\\.[\\w.]+\\.(?:DecimalDataUtils|SqlFunctionUtils)\\.(castToIntegral|repeat|lpad|rpad)\\(");
  private static final Pattern LOGGING =
      Pattern.compile(
          "org\\.apache\\.flink\\.[\\w.]+\\.(?:SqlFunctionUtils|DateTimeUtils)\\.(parseUrl|regExp|regexpExtract|regexpReplace|formatTimestampString|parseDate|unixTimestamp)\\(");
  private static final Pattern ABS =
      Pattern.compile("(\\S+) =\\s+org\\.apache\\.flink\\.[\\w.]+\\.abs\\(.+\\);");

  /** Rounding towards zero gives the next day for a time before 1970. */
  private static final Pattern DAY =
      Pattern.compile("([\\w$]+\\.getMillisecond\\(\\))([/%])(86400000L?)");

  private static final Map<String, String> METHODS =
      Map.of("+", "add", "-", "subtract", "*", "multiply", "/", "divide");

  private final boolean hasTryCast;

  /**
   * A {@code TRY_CAST} to a decimal has the same code as a {@code CAST}, and must give its null.
   */
  CheckedCode(String sql) {
    this.hasTryCast = sql.toUpperCase(Locale.ROOT).contains("TRY_CAST (");
  }

  /** Serializes the evaluator, which holds its code as text. */
  byte[] serialize(ExpressionEvaluator evaluator) throws ExpressionException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (CheckingStream out = new CheckingStream(bytes)) {
      out.writeObject(evaluator);
      out.flush();
      requireToCompile(out.code);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** The planner lets some wrong types through. Flink's own attempt would print all the code. */
  private static void requireToCompile(String code) throws ExpressionException {
    SimpleCompiler compiler = new SimpleCompiler();
    compiler.setParentClassLoader(CheckedMath.class.getClassLoader());
    try {
      compiler.cook(code);
    } catch (CompileException | InternalCompilerException e) {
      throw new ExpressionException(
          "passes a function or an operator a type that it cannot take",
          "CAST its arguments; a length or a position must be an INT");
    }
  }

  private final class CheckingStream extends ObjectOutputStream {
    /** The last version written, which is the one that is split into small methods. */
    String code = "";

    CheckingStream(OutputStream out) throws IOException {
      super(out);
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object object) {
      if (object instanceof String text
          && text.stripLeading().startsWith("public class ExpressionEvaluator$")) {
        // One line for each assignment.
        code =
            text.replaceAll("=\\s*\n\\s*", "= ")
                .replaceAll("\\)\\s*\n\\s*;", ");")
                .lines()
                .map(CheckedCode.this::checked)
                .collect(Collectors.joining("\n"));
        return code;
      }
      return object;
    }
  }

  private String checked(String line) {
    // A user's text is declared on a line of its own, and must stay as it is.
    if (line.contains("\"")) {
      return line;
    }
    String code =
        replace(
            line,
            OPERATOR,
            found ->
                "= %s(%s.%s(%s, %s));"
                    .formatted(
                        narrowing(found),
                        MATH,
                        METHODS.get(found.group(3)),
                        found.group(2),
                        found.group(4)));
    code =
        replace(
            code,
            NEGATION,
            found -> "= %s(%s.subtract(0, %s));".formatted(narrowing(found), MATH, found.group(2)));
    code = replace(code, CAST, found -> "(" + narrowing(found) + "(");
    code = replace(code, REPLACED, found -> MATH + "." + found.group(1) + "(");
    code =
        replace(
            code,
            ABS,
            found ->
                "%s %s.requireNotNegative(%s);".formatted(found.group(), MATH, found.group(1)));
    code =
        replace(
            code, LOGGING, found -> QuietFunctions.class.getName() + "." + found.group(1) + "(");
    code =
        replace(
            code,
            DAY,
            found ->
                "java.lang.Math.%s(%s, (long) %s)"
                    .formatted(
                        found.group(2).equals("/") ? "floorDiv" : "floorMod",
                        found.group(1),
                        found.group(3)));
    code = replace(code, DECIMAL_OPERATOR, CheckedCode::present);
    return hasTryCast ? code : replace(code, DECIMAL_CAST, CheckedCode::present);
  }

  private static String narrowing(MatchResult found) {
    String type = found.group(1);
    return MATH + ".to" + Character.toUpperCase(type.charAt(0)) + type.substring(1);
  }

  private static String present(MatchResult found) {
    return "= " + MATH + ".present(" + found.group(1) + ");";
  }

  private static String replace(
      String line, Pattern pattern, Function<MatchResult, String> replacement) {
    return pattern
        .matcher(line)
        .replaceAll(found -> Matcher.quoteReplacement(replacement.apply(found)));
  }

  private static Pattern decimalCall(String methods) {
    return Pattern.compile(
        "= (org\\.apache\\.flink\\.table\\.data\\.DecimalDataUtils\\.(?:"
            + methods
            + ")\\(.+\\));");
  }
}
