package io.tidewater.jobs.view.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusedWordsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
      reads the clock     | SELECT id FROM t WHERE ts > current_timestamp
      reads the clock     | SELECT `NOW`() AS ts FROM t
      reads the clock     | SELECT UNIX_TIMESTAMP() AS ts FROM t
      is random           | SELECT UUID() AS id FROM t
      is random           | SELECT id FROM t TABLESAMPLE BERNOULLI(5)
      lets state expire   | SELECT /*+ STATE_TTL('t' = '1d') */ id FROM t
      FLOOR(ts TO HOUR)   | SELECT * FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR))
      UNNEST              | SELECT HOP_START(ts, a, b) FROM t
      job: rollup         | SELECT 1 FROM t GROUP BY SESSION(ts, INTERVAL '1' HOUR)
      table to itself     | SELECT LAG(x) OVER (ORDER BY ts) FROM t
      table to itself     | SELECT * FROM t MATCH_RECOGNIZE (PATTERN (a))
      valid_from          | SELECT * FROM t JOIN u FOR SYSTEM_TIME AS OF t.ts ON TRUE
      ROW_NUMBER          | SELECT RANK() OVER (ORDER BY x) FROM t
      ROW_NUMBER          | SELECT LAST_VALUE(x) FROM t
      ARRAY_SORT          | SELECT LISTAGG(x) FROM t
      ARRAY_SORT          | SELECT ARRAY_SORT(ARRAY_AGG(x)[1]) FROM t
      not a SELECT        | INSERT INTO u SELECT * FROM t
      than one statement  | SELECT * FROM t; SELECT * FROM u
      is empty            | -- nothing
      double quote        | SELECT "id" FROM t
      never ends          | SELECT id /* FROM t
      """)
  void refuses(String words, String sql) {
    assertThatThrownBy(() -> RefusedWords.check(new QueryText(sql)))
        .isInstanceOf(QueryException.class)
        .hasMessageContaining(words);
  }

  @Test
  void passesOverTextsNamesAndComments() {
    String sql =
        "/* NOW() */ SELECT 'RAND();', `current_date`, uuid, UNIX_TIMESTAMP(s) -- it's\nFROM t";
    QueryText text = new QueryText(sql + " ; -- done\n");
    RefusedWords.check(text);
    assertThat(text.sql()).isEqualTo(sql);
  }

  @Test
  void refusesAQueryThatIsTooLarge() {
    StringBuilder doubling = new StringBuilder("WITH t0 AS (SELECT * FROM t)");
    for (int i = 1; i < 40; i++) {
      doubling.append(", t%d AS (SELECT * FROM t%2$d a, t%2$d b)".formatted(i, i - 1));
    }
    assertThatThrownBy(() -> new QueryText(doubling + " SELECT * FROM t39"))
        .hasMessageContaining("reads tables more than");
    assertThatThrownBy(() -> new QueryText("SELECT " + "(".repeat(51) + "1"))
        .hasMessageContaining("levels of brackets");
    assertThatThrownBy(() -> new QueryText("SELECT " + "ABS(".repeat(17)))
        .hasMessageContaining("levels of functions");
    assertThatThrownBy(() -> new QueryText("SELECT " + "1+".repeat(5000)))
        .hasMessageContaining("10,000 words");
  }

  @Test
  void refusesOptionsThatCouldChangeTheRows() {
    PlannerSettings.check(
        Configuration.fromMap(
            Map.of("table.exec.mini-batch.size", "5", "parallelism.default", "2")));
    assertThatThrownBy(
            () ->
                PlannerSettings.check(Configuration.fromMap(Map.of("table.exec.state.ttl", "1d"))))
        .hasMessageContaining("lets state expire");
    assertThatThrownBy(
            () ->
                PlannerSettings.check(
                    Configuration.fromMap(Map.of("table.local-time-zone", "CET"))))
        .hasMessageContaining("CONVERT_TZ");
  }
}
