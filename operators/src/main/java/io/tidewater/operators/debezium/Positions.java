package io.tidewater.operators.debezium;

import io.tidewater.operators.decode.BadValueException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Spells a place in a database's log so that text order is log order. Tables store the result, so
 * it must never change.
 *
 * <p>Joined by dots: the generation, the connector's numbers if the first is known, then 0 for a
 * snapshot row or 1 for a change. A number is a letter for its count of digits and then the digits;
 * an absent one is nothing. It sorts because a dot is below a digit, and a digit below a letter.
 */
final class Positions {
  private static final String ABSENT = "";
  private static final int MAX_DIGITS = 26;

  private static final Pattern SQL_SERVER_LSN =
      Pattern.compile("(\\p{XDigit}{1,15}):(\\p{XDigit}{1,15}):(\\p{XDigit}{1,15})");

  private Positions() {}

  static String of(int generation, Source source, boolean isSnapshot) throws BadValueException {
    List<String> numbers =
        switch (connector(source)) {
          case "mysql", "mariadb" -> binlog(source, isSnapshot);
          case "postgresql", "postgres" -> postgres(source, isSnapshot);
          case "sqlserver" -> sqlServer(source, isSnapshot);
          case "oracle" -> oracle(source, isSnapshot);
          default -> List.of(ABSENT);
        };
    StringBuilder position = new StringBuilder(48).append(spell(generation)).append('.');
    if (!numbers.get(0).isEmpty()) {
      numbers.forEach(number -> position.append(number).append('.'));
    }
    return position.append(isSnapshot ? '0' : '1').toString();
  }

  /** Whether PostgreSQL's connector sent this before it had streamed any commit. */
  static boolean isBeforeFirstCommit(Source source) {
    Sequence sequence = Sequence.parse(source.get("sequence"));
    return sequence != null
        && sequence.lastCommit() == null
        && source.get("lsn") != null
        && connector(source).startsWith("postgres");
  }

  /** The position of a PostgreSQL change whose previous commit was at a snapshot's position. */
  static String justAfter(String snapshot, Source change) throws BadValueException {
    return snapshot.substring(0, snapshot.length() - ".0".length()) + number(change, "lsn") + ".1";
  }

  private static String connector(Source source) {
    String named = source.get("connector");
    if (named != null) {
      return named;
    } else if (source.has("file") && source.has("pos")) {
      return "mysql";
    } else if (source.has("commit_lsn")) {
      return "sqlserver";
    } else if (source.has("lsn")) {
      return "postgresql";
    }
    return source.has("scn") ? "oracle" : "";
  }

  private static List<String> binlog(Source source, boolean isSnapshot) throws BadValueException {
    String file = source.get("file");
    if (file == null || file.isEmpty()) {
      return List.of(ABSENT);
    }
    return List.of(
        spell("file", file.substring(file.lastIndexOf('.') + 1)),
        number(source, "pos"),
        // A snapshot taken between changes repeats the row number of the one before it.
        isSnapshot ? ABSENT : number(source, "row"));
  }

  /**
   * A transaction that is open while a snapshot is taken has changes below the snapshot's LSN. The
   * sequence adds the commit before it, which lifts them above. That keeps the order of one row's
   * changes, as the row stays locked until a later commit than that one.
   */
  private static List<String> postgres(Source source, boolean isSnapshot) throws BadValueException {
    String lsn = number(source, "lsn");
    String reached = lsn;
    Sequence sequence = Sequence.parse(source.get("sequence"));
    if (sequence != null) {
      String current = spell("sequence", sequence.current());
      // The rows of an incremental snapshot have a sequence, but no lsn.
      if (lsn.isEmpty() || lsn.equals(current)) {
        lsn = current;
        reached = max(current, spell("sequence", sequence.lastCommit()));
      }
    }
    return List.of(reached, isSnapshot ? ABSENT : lsn);
  }

  private static List<String> sqlServer(Source source, boolean isSnapshot)
      throws BadValueException {
    String commit = sqlServerLsn(source, "commit_lsn");
    String change = isSnapshot ? ABSENT : sqlServerLsn(source, "change_lsn");
    return List.of(
        commit,
        change.isEmpty() ? ".." : change,
        isSnapshot ? ABSENT : number(source, "event_serial_no"));
  }

  private static String sqlServerLsn(Source source, String field) throws BadValueException {
    String text = source.get(field);
    if (text == null || text.isEmpty() || text.equals("NULL")) {
      return ABSENT;
    }
    Matcher parts = SQL_SERVER_LSN.matcher(text);
    if (!parts.matches()) {
      throw malformed(field, "three hexadecimal numbers");
    }
    return spell(Long.parseLong(parts.group(1), 16))
        + '.'
        + spell(Long.parseLong(parts.group(2), 16))
        + '.'
        + spell(Long.parseLong(parts.group(3), 16));
  }

  private static List<String> oracle(Source source, boolean isSnapshot) throws BadValueException {
    String scn = number(source, "scn");
    String commit = number(source, "commit_scn");
    return isSnapshot
        ? List.of(max(commit, scn), ABSENT)
        : List.of(commit.isEmpty() ? scn : commit, scn);
  }

  private static String number(Source source, String field) throws BadValueException {
    String text = source.get(field);
    return text == null || text.isEmpty() ? ABSENT : spell(field, text);
  }

  private static String spell(long number) {
    String digits = Long.toString(number);
    return letter(digits.length()) + digits;
  }

  private static String spell(String field, @Nullable String digits) throws BadValueException {
    if (digits == null) {
      return ABSENT;
    }
    int first = 0;
    while (first < digits.length() - 1 && digits.charAt(first) == '0') {
      first++;
    }
    int count = digits.length() - first;
    boolean isNumber = count >= 1 && count <= MAX_DIGITS;
    for (int i = first; isNumber && i < digits.length(); i++) {
      isNumber = digits.charAt(i) >= '0' && digits.charAt(i) <= '9';
    }
    if (!isNumber) {
      throw malformed(field, field.equals("file") ? "a name that ends in a number" : "digits");
    }
    return letter(count) + digits.substring(first);
  }

  private static char letter(int digits) {
    return (char) ('a' + digits - 1);
  }

  private static String max(String one, String other) {
    return one.compareTo(other) >= 0 ? one : other;
  }

  private static BadValueException malformed(String field, String expected) {
    return new BadValueException("the log position is malformed: expected " + expected)
        .at("source." + field);
  }
}
