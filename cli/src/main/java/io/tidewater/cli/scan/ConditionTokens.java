package io.tidewater.cli.scan;

import io.tidewater.cli.terminal.CommandException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The words of a {@link Condition}, one at a time. */
final class ConditionTokens {
  enum Kind {
    WORD,
    NAME,
    TEXT,
    NUMBER,
    SIGN,
    END
  }

  record Token(Kind kind, String text) {}

  private static final Token END = new Token(Kind.END, "");
  private static final Pattern NEXT =
      Pattern.compile(
          "\\s*+(?:'(?<TEXT>(?:[^']++|'')*+)'|\"(?<NAME>(?:[^\"]++|\"\")*+)\"|(?<NUMBER>[-+]?\\d{1,60}+(?:\\.\\d{1,60}+)?+(?:[eE][-+]?\\d{1,3})?+)(?![\\p{L}\\d_:.-])"
              + "|(?<WORD>[\\p{L}_][\\p{L}\\d_.]*+)|(?<SIGN><=|>=|<>|!=|==|[=<>(),]))");

  private final Deque<Token> tokens = new ArrayDeque<>();

  ConditionTokens(String condition) {
    String text = condition.strip();
    Matcher next = NEXT.matcher(text);
    for (int at = 0; at < text.length(); at = next.end()) {
      if (!next.region(at, text.length()).lookingAt()) {
        throw fault(
            "cannot read it from %s on; put text, dates and times in single quotes"
                .formatted(quoted(text.substring(at).strip())));
      }
      Kind kind =
          Stream.of(Kind.values())
              .filter(each -> each != Kind.END && next.group(each.name()) != null)
              .findFirst()
              .orElseThrow();
      String found = next.group(kind.name());
      tokens.add(
          new Token(
              kind,
              kind == Kind.TEXT
                  ? found.replace("''", "'")
                  : kind == Kind.NAME ? found.replace("\"\"", "\"") : found));
    }
  }

  static CommandException fault(String problem) {
    return CommandException.badUsage("--where: " + problem + ".");
  }

  static String quoted(String text) {
    return "`" + (text.length() > 40 ? text.substring(0, 40) + "..." : text) + "`";
  }

  Token peek() {
    return Objects.requireNonNullElse(tokens.peek(), END);
  }

  Token take() {
    return Objects.requireNonNullElse(tokens.poll(), END);
  }

  /** Takes the next token if it is this sign, or this word in any case. */
  boolean takeIf(String wanted) {
    Token next = peek();
    boolean isIt =
        (next.kind == Kind.WORD || next.kind == Kind.SIGN) && next.text.equalsIgnoreCase(wanted);
    if (isIt) {
      tokens.remove();
    }
    return isIt;
  }

  void require(String wanted) {
    if (!takeIf(wanted)) {
      throw expected(quoted(wanted), peek());
    }
  }

  static CommandException expected(String what, Token found) {
    return fault(
        "expected %s, not %s"
            .formatted(what, found.kind == Kind.END ? "the end" : quoted(found.text)));
  }
}
