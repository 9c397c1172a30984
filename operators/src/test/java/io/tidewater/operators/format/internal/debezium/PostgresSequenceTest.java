package io.tidewater.operators.format.internal.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PostgresSequenceTest {
  private static final Pattern FORM =
      Pattern.compile("\\[ ?(?:null|\"?(\\d{1,26})\"?) ?, ?(?:null|\"?(\\d{1,26})\"?) ?]");
  private static final List<String> PIECES =
      List.of("", "", " ", "\"", "\"", "null", "7", "1".repeat(26), ",", "x", "]");

  @Test
  void itTakesExactlyTheFormsOfThePattern() {
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("SequenceTest: -Dseed=" + seed);
    Random random = new Random(seed);
    int taken = 0;
    for (int i = 0; i < 100_000; i++) {
      String text =
          (i % 50 == 0 ? "" : "[") + half(random) + "," + half(random) + (i % 51 == 0 ? "" : "]");
      Matcher form = FORM.matcher(text);
      PostgresSequence expected =
          form.matches() ? new PostgresSequence(form.group(1), form.group(2)) : null;

      assertThat(PostgresSequence.parse(text)).as(text).isEqualTo(expected);
      taken += expected == null ? 0 : 1;
    }
    assertThat(taken).isGreaterThan(500);
  }

  private static String half(Random random) {
    return random
        .ints(1 + random.nextInt(4), 0, PIECES.size())
        .mapToObj(PIECES::get)
        .collect(Collectors.joining());
  }
}
