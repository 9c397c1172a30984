package io.tidewater.testing.deployment.tutorial;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;

/**
 * An {@code sh} block of a page, and the output that the page shows before the next one. In that
 * output, {@code …} stands for any text.
 *
 * @param results the lines of {@code json} blocks, which are all of standard output, in any order
 * @param excerpts the lines of {@code text} blocks, which are some of the lines of either stream
 */
record Step(String commands, List<String> results, List<String> excerpts) {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w*)\n(.*?)^```$");

  /** Fails on a block of any other language, which nothing would check. */
  static List<Step> allOf(String page) {
    List<Step> steps = new ArrayList<>();
    for (MatchResult block : BLOCK.matcher(page).results().toList()) {
      String language = block.group(1);
      assertThat(language).as("the language of %s", block.group()).isIn("sh", "json", "text");
      if (language.equals("sh")) {
        steps.add(new Step(block.group(2), new ArrayList<>(), new ArrayList<>()));
      } else {
        Step last = steps.get(steps.size() - 1);
        (language.equals("json") ? last.results : last.excerpts)
            .addAll(block.group(2).lines().toList());
      }
    }
    return steps;
  }

  void check(String out, String err, SoftAssertions softly) {
    if (!results.isEmpty()) {
      softly.assertThat(out).as(commands).hasLineCount(results.size());
    }
    results.forEach(shown -> softly.assertThat(out).as(commands).containsPattern(line(shown)));
    excerpts.forEach(
        shown -> softly.assertThat(out + err).as(commands).containsPattern(line(shown)));
  }

  private static Pattern line(String shown) {
    return Pattern.compile(
        Stream.of(shown.split("…", -1)).map(Pattern::quote).collect(joining(".*", "(?m)^", "$")));
  }
}
