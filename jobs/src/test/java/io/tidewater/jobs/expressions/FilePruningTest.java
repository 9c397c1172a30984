package io.tidewater.jobs.expressions;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilePruningTest {
  private static final List<Column> COLUMNS =
      List.of(
          Column.of("n", Simple.INT),
          Column.of("s", Simple.STRING),
          Column.of("at", Simple.TIMESTAMPTZ),
          Column.of("b", Simple.BOOLEAN));

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
      n >= -1 and b                                 # n >= -1
      (n < 1 or (n > 5)) and s = 'a'                # ((n < 1 or n > 5) and s in (a))
      n between 1 and 2 and UPPER(s) = 'A'          # (n >= 1 and n <= 2)
      at < '1970-01-01T00:00:01Z'                   # at < 1000000
      n = 1 or b                                    # true
      not n = 1                                     # true
      not (n = 1 and s = 'a')                       # true
      n not in (1)                                  # true
      (n = 1) is not true                           # true
      n = 1 is false                                # true
      n + 1 > 2 and 1 - n > 2 and n > 2 - 5         # true
      n < 1.5                                       # true
      b between false and n = 1                     # true
      case when b and n = 1 and b then b else b end # true
      at < '1970-01-01T00:00:01.0000005Z'           # true
      """)
  void onlyWhatEveryMatchSatisfiesIsUsed(String condition, String expected) throws Exception {
    String pruning =
        FilePruning.of(SqlTokens.of(condition, List.of("n", "s", "at", "b")::contains), COLUMNS)
            .toString();
    assertThat(
            pruning
                .replaceAll("ref\\(name=\"(\\w+)\"\\)", "$1")
                .replace("\"", "")
                .replaceAll(
                    "\\(not_null\\(\\w+\\) and (\\([^()]*\\)|\\w+ in \\([^()]*\\)|[^()]*)\\)",
                    "$1"))
        .isEqualTo(expected);
  }
}
