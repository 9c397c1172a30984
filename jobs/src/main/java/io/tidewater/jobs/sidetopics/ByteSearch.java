package io.tidewater.jobs.sidetopics;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds a subject in bytes that do not parse. A job knows its subjects only as hashes, so this
 * tries each stretch that could be a value. None begins or ends inside a word or a number.
 */
public final class ByteSearch {
  /** A word, a number or any other character. A timestamp has 13. */
  private static final int MAX_PIECES = 16;

  private static final int MAX_CHARACTERS = 256;
  private static final Pattern ESCAPE = Pattern.compile("\\\\++(?:u(\\p{XDigit}{4})|([/\"nrt]))");

  private ByteSearch() {}

  /**
   * Whether the bytes hold a subject.
   *
   * @param unusual subjects that are known in clear, and that {@link #canFind} rules out
   */
  static boolean finds(byte[] bytes, Predicate<String> isSubject, List<String> unusual) {
    String text = new String(bytes, UTF_8);
    // Without its zeros, UTF-16 of Latin letters is their UTF-8.
    List<String> spellings = List.of(text, unescaped(text), text.replace("\0", ""));
    return spellings.stream()
            .distinct()
            .anyMatch(each -> unusual.stream().anyMatch(each::contains) || inText(each, isSubject))
        || (text.chars().anyMatch(ByteSearch::isBinary) && afterItsLength(bytes, isSubject));
  }

  /** Whether a subject is among the stretches that are tried. */
  public static boolean canFind(String subject) {
    return inText(subject, subject::equals);
  }

  private static boolean inText(String text, Predicate<String> isSubject) {
    List<Integer> starts = new ArrayList<>();
    for (int at = 0; at < text.length(); ) {
      char first = text.charAt(at);
      if (first == '"' || first < ' ' || isBinary(first)) {
        starts.clear();
        at++;
        continue;
      }
      starts.add(at++);
      while (Character.isLetterOrDigit(first)
          && at < text.length()
          && Character.isLetterOrDigit(text.charAt(at))) {
        at++;
      }
      if (starts.size() > MAX_PIECES) {
        starts.remove(0);
      }
      for (int start : starts) {
        if (at - start <= MAX_CHARACTERS && isSubject.test(text.substring(start, at))) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * Avro puts twice a string's length before it, and Protobuf the length; either may be a letter.
   */
  private static boolean afterItsLength(byte[] bytes, Predicate<String> isSubject) {
    for (int at = 1; at < bytes.length; at++) {
      int before = bytes[at - 1];
      for (int length : new int[] {before, before % 2 == 0 ? before / 2 : 0}) {
        if (length > 0
            && at + length <= bytes.length
            && isSubject.test(new String(bytes, at, length, UTF_8))) {
          return true;
        }
      }
    }
    return false;
  }

  private static String unescaped(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    escape.group(1) != null
                        ? String.valueOf((char) Integer.parseInt(escape.group(1), 16))
                        : escape.group(2).replaceAll("[nrt]", "\n")));
  }

  private static boolean isBinary(int character) {
    return character == 0xFFFD || (character < ' ' && !Character.isWhitespace(character));
  }
}
