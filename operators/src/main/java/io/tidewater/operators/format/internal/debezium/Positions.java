package io.tidewater.operators.format.internal.debezium;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Decoded;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.StringJoiner;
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
  /** That of a change without numbers. */
  static final String FIRST = "a0.1";

  private static final String ABSENT = "";
  private static final int LONG_DIGITS = 18;
  private static final int MAX_DIGITS = 26;

  private static final Pattern SQL_SERVER_LSN =
      Pattern.compile("(\\p{XDigit}{1,15}):(\\p{XDigit}{1,15}):(\\p{XDigit}{1,15})");

  private static final Pattern DB2_LSN =
      Pattern.compile("(\\p{XDigit}{1,16}):(\\p{XDigit}{1,16}):(\\p{XDigit}{1,16})");

  private Positions() {}

  /**
   * A position.
   *
   * @param transaction its start, which is known to rise in Kafka's order; empty if it has no
   *     numbers
   */
  record Spelt(String position, String transaction) {}

  static Spelt of(int generation, ConnectorKind connector, SourceBlock source, boolean isSnapshot)
      throws BadValueException {
    List<String> numbers =
        switch (connector) {
          case BINLOG -> binlog(source, isSnapshot);
          case POSTGRES -> postgres(source, isSnapshot);
          case SQL_SERVER -> sqlServer(source, isSnapshot);
          case ORACLE -> oracle(source, isSnapshot);
          case DB2 -> db2(source);
          case MONGODB -> mongodb(source);
          case OTHER -> List.of(ABSENT);
        };
    StringBuilder position = new StringBuilder(48).append(spell(generation)).append('.');
    int rising = 0;
    if (!numbers.get(0).isEmpty()) {
      rising = position.length() + numbers.get(0).length() + 1;
      numbers.forEach(number -> position.append(number).append('.'));
    }
    return new Spelt(
        position.append(isSnapshot ? '0' : '1').toString(), position.substring(0, rising));
  }

  /** How many of these ascending instants a commit time has reached. */
  static int restartsUpTo(long committedAt, List<Instant> restarts) {
    int passed = 0;
    for (Instant restart : restarts) {
      passed += restart.isAfter(Instant.ofEpochMilli(committedAt)) ? 0 : 1;
    }
    return passed;
  }

  static int generation(String position) {
    return Integer.parseInt(position, 1, position.indexOf('.'), 10);
  }

  /** The same position, or start of one, so many generations later. */
  static String raise(String position, int generations) {
    return generations == 0 || position.isEmpty()
        ? position
        : spell(generation(position) + generations) + position.substring(position.indexOf('.'));
  }

  /** By how many generations a position must be raised to be in the one after another's. */
  static int raiseAbove(String other, String position) {
    return generation(other) + 1 - generation(position);
  }

  /** By how many generations a position must be raised to be no lower than another. */
  static int raiseTo(String other, String position) {
    int same = other.isEmpty() ? 0 : Math.max(0, generation(other) - generation(position));
    return isBelow(raise(position, same), other) ? same + 1 : same;
  }

  /** That of a change in the same generation which loses to every other. */
  static String lowest(String position) {
    return raise(FIRST, generation(position));
  }

  /** That of a change which beats every other of its transaction. */
  static String endOf(String transaction) {
    return transaction + spell(Long.MAX_VALUE) + ".1";
  }

  static boolean hasNumbers(String position) {
    return position.indexOf('.') != position.lastIndexOf('.');
  }

  static boolean areComparable(String one, String other) {
    return generation(one) == generation(other);
  }

  /** Whether a binlog's second position is more than one file past its first. */
  static boolean skipsFiles(String from, String to) {
    String[] one = from.split("\\.", -1);
    String[] other = to.split("\\.", -1);
    return one.length > 2
        && other.length > 2
        && areComparable(from, to)
        && value(other[1]).subtract(value(one[1])).compareTo(BigInteger.ONE) > 0;
  }

  /** Whether PostgreSQL's connector sent this before it had streamed any commit. */
  static boolean namesNoCommit(SourceBlock source) {
    String sequence = source.text("sequence");
    PostgresSequence parsed = sequence.contains("null") ? PostgresSequence.parse(sequence) : null;
    return parsed != null && parsed.lastCommit() == null && source.get("lsn") != null;
  }

  /** The position of a PostgreSQL change whose previous commit was at a snapshot's position. */
  static String justAfter(String snapshot, LogPlace change) {
    return reachOf(snapshot) + change.position().substring(change.transaction().length());
  }

  static boolean isJustAfter(String change, String snapshot) {
    return change.startsWith(reachOf(snapshot));
  }

  static boolean isBelow(String one, String other) {
    return one.compareTo(other) < 0;
  }

  static boolean isLong(String digits) {
    boolean isLong = !digits.isEmpty() && digits.length() <= LONG_DIGITS;
    for (int i = 0; isLong && i < digits.length(); i++) {
      isLong = digits.charAt(i) >= '0' && digits.charAt(i) <= '9';
    }
    return isLong;
  }

  private static String reachOf(String snapshot) {
    return snapshot.substring(0, snapshot.length() - ".0".length());
  }

  private static BigInteger value(String spelt) {
    return new BigInteger(spelt.substring(1));
  }

  private static List<String> binlog(SourceBlock source, boolean isSnapshot)
      throws BadValueException {
    String file = source.get("file");
    if (file == null || file.isEmpty()) {
      return List.of(ABSENT);
    }
    return List.of(
        spell("file", file.substring(file.lastIndexOf('.') + 1)) + '.' + number(source, "pos"),
        // A snapshot taken between changes repeats the row number of the one before it.
        isSnapshot ? ABSENT : number(source, "row"));
  }

  /**
   * A transaction that is open while a snapshot is taken has changes below the snapshot's LSN. The
   * sequence adds the commit before it, which lifts them above. That keeps the order of one row's
   * changes, as the row stays locked until a later commit than that one.
   */
  private static List<String> postgres(SourceBlock source, boolean isSnapshot)
      throws BadValueException {
    String lsn = number(source, "lsn");
    String reached = lsn;
    PostgresSequence sequence = PostgresSequence.parse(source.get("sequence"));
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

  private static List<String> sqlServer(SourceBlock source, boolean isSnapshot)
      throws BadValueException {
    String commit = sqlServerLsn(source, "commit_lsn");
    String change = isSnapshot ? ABSENT : sqlServerLsn(source, "change_lsn");
    return List.of(
        commit,
        change.isEmpty() ? ".." : change,
        isSnapshot ? ABSENT : number(source, "event_serial_no"));
  }

  private static String sqlServerLsn(SourceBlock source, String field) throws BadValueException {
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

  /** Db2's platforms spell their positions in several ways. One that is unknown has no numbers. */
  private static List<String> db2(SourceBlock source) throws BadValueException {
    Matcher parts = DB2_LSN.matcher(source.text("commit_lsn"));
    StringJoiner commit = new StringJoiner(".");
    for (int part = 1; parts.matches() && part <= parts.groupCount(); part++) {
      commit.add(spell("commit_lsn", new BigInteger(parts.group(part), 16).toString()));
    }
    return List.of(commit.toString());
  }

  /** The cluster's time is a second, and a count within it. A snapshot's may be unknown. */
  private static List<String> mongodb(SourceBlock source) throws BadValueException {
    long millis = source.committedAt();
    return millis == Decoded.NO_EVENT_TIME || !isLong(source.text("ord"))
        ? List.of(ABSENT)
        : List.of(spell(millis / 1000) + '.' + number(source, "ord"));
  }

  private static List<String> oracle(SourceBlock source, boolean isSnapshot)
      throws BadValueException {
    String scn = number(source, "scn");
    String commit = number(source, "commit_scn");
    return isSnapshot
        ? List.of(max(commit, scn), ABSENT)
        : List.of(commit.isEmpty() ? scn : commit, scn);
  }

  private static String number(SourceBlock source, String field) throws BadValueException {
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

  static String max(String one, String other) {
    return one.compareTo(other) >= 0 ? one : other;
  }

  private static BadValueException malformed(String field, String expected) {
    return new BadValueException("the log position is malformed: expected " + expected)
        .at("source." + field);
  }
}
