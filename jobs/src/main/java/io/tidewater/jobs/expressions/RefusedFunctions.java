package io.tidewater.jobs.expressions;

import io.tidewater.jobs.expressions.SqlToken.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** What an expression may not call, since replay and audit must get what the live job got. */
public final class RefusedFunctions {
  private static final Set<String> WITHOUT_BRACKETS =
      Set.of("CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP");
  private static final Set<String> OF_THE_CLOCK =
      Set.of(
          "NOW",
          "CURRENT_ROW_TIMESTAMP",
          "CURRENTROWTIMESTAMP",
          "CURRENT_WATERMARK",
          "SOURCE_WATERMARK",
          "PROCTIME",
          "PROCTIME_MATERIALIZE",
          "STREAMRECORD_TIMESTAMP",
          "MATCH_PROCTIME",
          "MATCH_ROWTIME");
  private static final Set<String> OF_CHANCE =
      Set.of("RAND", "RAND_INTEGER", "RANDINTEGER", "UUID");

  private RefusedFunctions() {}

  /** Whether a keyword, in capitals, reads the clock even with no brackets after it. */
  public static boolean readsTheClock(String word) {
    return WITHOUT_BRACKETS.contains(word);
  }

  /** The same, for a function that needs brackets. */
  public static boolean callReadsTheClock(String function) {
    return OF_THE_CLOCK.contains(function);
  }

  public static boolean isRandom(String function) {
    return OF_CHANCE.contains(function);
  }

  static void check(List<SqlToken> tokens) throws ExpressionException {
    for (int i = 0; i < tokens.size(); i++) {
      SqlToken token = tokens.get(i);
      boolean isCall = SqlToken.at(tokens, i + 1).is("(");
      if (token.kind() != Kind.WORD && !(token.kind() == Kind.NAME && isCall)) {
        continue;
      }
      String name = token.text().toUpperCase(Locale.ROOT);
      boolean asksTheTime = name.equals("UNIX_TIMESTAMP") && SqlToken.at(tokens, i + 2).is(")");
      if (WITHOUT_BRACKETS.contains(name)
          || (isCall && (OF_THE_CLOCK.contains(name) || asksTheTime))) {
        throw new ExpressionException(
            "uses " + name + ", which reads the clock, so it would not give the same result twice",
            "use a time from the record, such as _kafka_timestamp");
      } else if (isCall && OF_CHANCE.contains(name)) {
        throw new ExpressionException(
            "uses " + name + ", which is random, so it would not give the same result twice",
            "use a hash of the record's columns, such as MD5(id)");
      } else if (isCall && (name.equals("PARSE_JSON") || name.equals("TRY_PARSE_JSON"))) {
        throw new ExpressionException(
            "uses " + name + ", which rounds long numbers",
            "leave it out: a variant column takes JSON text as it is");
      } else if (name.equals("SELECT") || (isCall && name.equals("PRINT"))) {
        throw new ExpressionException(
            "uses " + name + ", which reaches beyond the row", "use only the row's own columns");
      }
    }
  }
}
