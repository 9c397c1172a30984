package io.tidewater.jobs.pipeline.yaml.values;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** Guesses what a misspelt word should have been. */
public final class Spelling {
  private static final int MAX_LENGTH = 100;
  private static final int MAX_LISTED = 20;

  private Spelling() {}

  /** "did you mean ..." if a candidate is close, and otherwise a list of them. */
  public static String suggest(String word, Collection<String> candidates) {
    return closest(word, candidates).map(Spelling::didYouMean).orElseGet(() -> oneOf(candidates));
  }

  public static String didYouMean(String word) {
    return "did you mean " + Value.quote(word) + "?";
  }

  public static String oneOf(Collection<String> candidates) {
    return (candidates.size() == 1 ? "use " : "use one of: ")
        + candidates.stream().limit(MAX_LISTED).collect(Collectors.joining(", "))
        + (candidates.size() > MAX_LISTED ? ", ..." : "");
  }

  /** The candidate that the fewest edits lead to, if they are few for a word of its length. */
  public static Optional<String> closest(String word, Collection<String> candidates) {
    if (word.length() > MAX_LENGTH) {
      return Optional.empty();
    }
    String wanted = normal(word);
    int limit = Math.min(3, (wanted.length() + 1) / 3);
    String best = null;
    for (String candidate : candidates) {
      if (Math.abs(candidate.length() - word.length()) <= limit + 2) {
        int distance = distance(wanted, normal(candidate));
        if (distance <= limit) {
          best = candidate;
          limit = distance - 1;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  private static String normal(String word) {
    return word.toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
  }

  // Edits from one word to the other; swapping two neighbours counts as one.
  private static int distance(String from, String to) {
    int[][] edits = new int[from.length() + 1][to.length() + 1];
    for (int i = 0; i <= from.length(); i++) {
      for (int j = 0; j <= to.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int replaced = edits[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        edits[i][j] = Math.min(replaced, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && from.charAt(i - 1) == to.charAt(j - 2)
            && from.charAt(i - 2) == to.charAt(j - 1)) {
          edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
      }
    }
    return edits[from.length()][to.length()];
  }
}
