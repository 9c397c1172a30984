package io.tidewater.jobs.decoding;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The value that an expression gives, or its failure. */
@Tag("slow")
class ExpressionValuesTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          decimal(12,2) # l * 0.01                                # 90000000.00
          decimal(4,2)  # d / 8                                   # 1.56
          int           # d * 2                                   # 25
          long          # CAST(i AS BIGINT) * i                   # 4000000000000000000
          string        # UPPER(s) || '-' || home.day || tags[2]  # ÅB-xq
          string        # '((int)(' || m['k']                     # ((int)(v
          string        # JSON_VALUE('{"a":"b"}', '$.a')          # b
          string        # u                                       # f0000000-0000-4000-8000-000000000000
          string        # _kafka_topic                            # orders
          string        # COALESCE(none, 'n/a')                   # n/a
          string        # DATE_FORMAT(at, 'HH:mm')                # 23:47
          timestamptz   # at + INTERVAL '1' day                   # 2020-03-02T23:47:00.123456
          long          # EXTRACT(day FROM at) + EXTRACT(DAY FROM day) # 3
          boolean       # at = '2020-03-02T00:47:00.123456+01:00' # true
          boolean       # at > '2020-03-01T23:47:00.123455'       # true
          boolean       # t > '09:47:00' AND t < '09:47:00.000002' # true
          boolean       # "i" != 1 /* NOW() */ AND `day` == '2020-01-02' # true
          boolean       # s IN ('åb', 'c') AND l NOT IN (1, 2)    # true
          boolean       # TRY_CAST(l AS DECIMAL(3,0)) IS NULL     # true
          string        # CAST(CAST(at - INTERVAL '60' YEAR AS DATE) AS STRING) # 1960-03-01
          string        # CAST(CAST(CAST(at - INTERVAL '60' YEAR AS TIMESTAMP) AS DATE) AS STRING) # 1960-03-01
          long          # HOUR(CAST(CAST(at - INTERVAL '60' YEAR AS TIMESTAMP) AS TIME)) # 23
          date          # at                                      # 18322
          decimal(5,2)  # ABS(-d) + ABS(-1)                       # 13.50
          int           # ABS(-147483648 - i)                     # !too large
          long          # UNIX_TIMESTAMP(s)                       # !not a date
          string        # CAST(TO_DATE(s, 'yyyy') AS STRING)      # !not a date
          boolean       # REGEXP(s, '[' || s)                     # !cannot take
          string        # REGEXP_EXTRACT(s, 'b', 1)               # !cannot take
          string        # REGEXP_REPLACE(s, '[' || s, '')         # !cannot take
          boolean       # COALESCE(PARSE_URL(s, 'HOST'), PARSE_URL(s, 'QUERY', 'a'), DATE_FORMAT(s, 'HH')) IS NULL # true
          string        # PARSE_URL('http://a/?k=' || s, 'QUERY', 'k') || REGEXP_EXTRACT(s, '.(.)', 1) || REGEXP_REPLACE(s, 'b', '$') # åbbå$
          boolean       # TO_DATE(DATE_FORMAT(CAST(day AS STRING) || ' 01:00:00', 'dd/MM/yyyy'), 'dd/MM/yyyy') = TO_DATE(CAST(day AS STRING)) # true
          long          # UNIX_TIMESTAMP(CAST(day AS STRING), 'yyyy-MM-dd') - UNIX_TIMESTAMP('2020-01-01 00:00:00') # 86400
          int           # i / (i - i)                             # !division by zero
          int           # d / (d - d)                             # !division by zero
          long          # i * i                                   # !too large
          long          # i + i                                   # !too large
          long          # -i - i                                  # !too large
          long          # l * l * l                               # !too large
          long          # CAST(l AS INT)                          # !too large
          long          # CAST(1e30 * i AS BIGINT)                # !too large
          long          # CAST(l * 100000000000.0 AS BIGINT)      # !too large
          double        # CAST(l AS DECIMAL(3,0))                 # !too large
          double        # CAST(d AS DECIMAL(2,1))                 # !too large
          double        # CAST(CAST(l AS STRING) AS DECIMAL(3,0)) # !not a number
          double        # CAST(l AS DECIMAL(38,0)) * l * l * l    # !too large
          int           # CAST(s AS INT)                          # !not a number
          date          # CAST(s AS DATE)                         # !not a date
          string        # REPEAT(s, i)                            # !1,048,576 characters
          string        # LPAD(s, i, s)                           # !1,048,576 characters
          int           # l                                       # !does not fit the type int
          int           # d                                       # !does not fit the type int
          decimal(9,2)  # l * 0.01                                # !does not fit the type decimal
          float         # 1e30 * l                                # !does not fit the type float
          uuid          # s                                       # !does not fit the type uuid
          timestamptz   # TIMESTAMPADD(YEAR, 9000, at)            # !does not fit
          string        # FROM_BASE64('/w==')                     # !not UTF-8
          """)
  void anExpressionGivesItsValueOrADeadLetter(String type, String expression, String expected) {
    String columns =
        "columns: {i: int, l: long, d: 'decimal(5,2)', s: string, none: string, at: timestamptz, day: date, t: {type: time, store: false}, u: uuid,"
            + " home: 'struct<day: string>', tags: list<string>, m: 'map<string,string>', r: {type: '%s', expr: '%s'}}";
    String outcome =
        new TestPartition(
                directory,
                "event-time: {column: _kafka_timestamp}",
                "job: ingest",
                "upsert:",
                columns.formatted(type, expression.replace("'", "'" + "'")))
            .send(
                null,
                "{'i':2000000000,'l':9000000000,'d':12.5,'s':'åb','at':'2020-03-01T23:47:00.123456Z','day':'2020-01-02','t':'09:47:00.000001',"
                    + "'u':'F0000000-0000-4000-8000-000000000000','home':{'day':'x'},'tags':['p','q'],'m':{'k':'v'}}");
    if (expected.startsWith("!")) {
      assertThat(outcome)
          .startsWith("Dead[reason=r: ")
          .contains(expected.substring(1))
          .doesNotContain("åb", "9000000000");
    } else {
      assertThat(outcome).endsWith(" r=" + expected);
    }
  }
}
