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

/**
 * Puts {@link CheckedMath} into the code that Flink generates. By itself, that code lets a whole
 * number wrap around and turns a decimal that overflows into a null, and no setting changes it.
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
  byte[] serialize(ExpressionEvaluator evaluator) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new CheckingStream(bytes)) {
      out.writeObject(evaluator);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private final class CheckingStream extends ObjectOutputStream {
    CheckingStream(OutputStream out) throws IOException {
      super(out);
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object object) {
      return object instanceof String code
              && code.stripLeading().startsWith("public class ExpressionEvaluator$")
          ? code.lines().map(CheckedCode.this::checked).collect(Collectors.joining("\n"))
          : object;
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
