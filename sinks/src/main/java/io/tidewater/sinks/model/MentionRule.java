package io.tidewater.sinks.model;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/**
 * Tells whether a value that equals an erased subject stands for that subject, in a field that no
 * column reads. It does, unless it is a number in a field whose name is plainly that of a measure.
 */
@Internal
public final class MentionRule {
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+(\\.\\d+)?([eE][-+]?\\d+)?");
  private static final Pattern BETWEEN_WORDS =
      Pattern.compile("[^\\p{L}]+|(?<=\\p{Ll})(?=\\p{Lu})");

  private static final Set<String> MEASURES =
      Set.of(
          "amount",
          "balance",
          "cent",
          "cost",
          "count",
          "duration",
          "length",
          "price",
          "qty",
          "quantity",
          "size",
          "total",
          "weight");

  private final Set<String> ownWords = new HashSet<>();

  /** Takes the names of the column that the subjects were erased by. */
  public MentionRule(Collection<String> columnNames) {
    columnNames.forEach(name -> ownWords.addAll(wordsOf(name)));
  }

  /**
   * Takes the text of a string, a number or a field's name that equals a subject.
   *
   * @param field the name of the nearest field around it; empty if there is none, or if the text is
   *     a name itself
   */
  public boolean holds(String field, String text) {

    List<String> words = wordsOf(field);
    String last = words.isEmpty() ? "" : words.get(words.size() - 1);
    return !MEASURES.contains(last) || ownWords.contains(last) || !NUMBER.matcher(text).matches();
  }

  /** In lower case, and without the s of a plural. */
  private static List<String> wordsOf(String name) {
    return BETWEEN_WORDS
        .splitAsStream(name)
        .map(word -> word.toLowerCase(Locale.ROOT).replaceFirst("s$", ""))
        .filter(word -> !word.isEmpty())
        .toList();
  }
}
