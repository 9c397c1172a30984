package io.tidewater.operators.format.internal.rows;

import static io.tidewater.operators.format.internal.rows.Fixtures.decoder;
import static io.tidewater.operators.format.internal.rows.Fixtures.reason;
import static io.tidewater.operators.format.internal.rows.Fixtures.record;
import static io.tidewater.operators.format.internal.rows.Fixtures.row;
import static io.tidewater.operators.format.internal.rows.Fixtures.shape;
import static io.tidewater.operators.format.internal.rows.Fixtures.show;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScalarValuesTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          boolean        | true                    | true
          boolean        | 'false'                 | false
          boolean        | 1                       | true
          boolean        | 0                       | false
          boolean        | 'TRUE'                  | true
          boolean        | ' False'                | false
          long           | ' 1 '                   | 1
          date           | '2024-02-29T00:00:00Z'  | 19782
          date           | '+10000-01-01'          | 2932897
          date           | '-0001-12-31'           | -719529
          timestamptz    | '2026-03-02 09:47:00 +0100' | 2026-03-02T08:47:00Z
          timestamptz    | '2026-03-02 09:47:00 UTC'   | 2026-03-02T09:47:00Z
          timestamptz    | '2026-03-02T09:47+01:00[Europe/Oslo]' | 2026-03-02T08:47:00Z
          timestamptz    | '+294247-01-01T00:00:00Z'   | +294247-01-01T00:00:00Z
          string         | ' a'                    | ` a`
          boolean        | null                    | null
          int            | -2147483648             | -2147483648
          int            | 2147483647              | 2147483647
          int            | '+007'                  | 7
          int            | -0                      | 0
          long           | 9223372036854775807     | 9223372036854775807
          long           | -9223372036854775808    | -9223372036854775808
          long           | 12.0                    | 12
          long           | 1.2e3                   | 1200
          long           | 1200e-2                 | 12
          long           | 0e999999999             | 0
          long           | '12'                    | 12
          float          | 0.1                     | 0.1
          float          | 3.4028235e38            | 3.4028235E38
          float          | 1.00000017881393432617187499 | 1.0000001
          double         | -0.0                    | -0.0
          double         | 0e-999                  | 0.0
          double         | 4.9e-324                | 4.9E-324
          double         | '1e3'                   | 1000.0
          double         | '+.5'                   | 0.5
          decimal 5 2    | 999.99                  | 999.99
          decimal 5 2    | -1.5                    | -1.50
          decimal 5 2    | 7                       | 7.00
          decimal 5 2    | 1.2300000000000000000000 | 1.23
          decimal 5 2    | '1e2'                   | 100.00
          decimal 2 2    | 0.05                    | 0.05
          decimal 2 2    | 0                       | 0.00
          decimal 18 0   | 999999999999999999      | 999999999999999999
          decimal 38 2   | 1.5                     | 1.50
          decimal 38 20  | 1.5                     | 1.50000000000000000000
          decimal 38 0   | 99999999999999999999999999999999999999 | 99999999999999999999999999999999999999
          date           | '1970-01-02'            | 1
          date           | '1969-12-31'            | -1
          date           | '2024-02-29'            | 19782
          date           | '0001-01-01'            | -719162
          time           | '00:01'                 | 60000000
          time           | '23:59:59.999999'       | 86399999999
          time           | '00:00:00.000001000'    | 1
          timestamptz    | '2026-03-02T09:47:00Z'  | 2026-03-02T09:47:00Z
          timestamptz    | '2026-03-02t09:47z'     | 2026-03-02T09:47:00Z
          timestamptz    | '2026-03-02 09:47:00.5+05:30' | 2026-03-02T04:17:00.500Z
          timestamptz    | '2026-03-02 09:47:00-0330'    | 2026-03-02T13:17:00Z
          timestamptz    | '2026-03-02 00:47:00+01'      | 2026-03-01T23:47:00Z
          timestamptz    | '1890-01-01T00:00:00+00:19:32' | 1889-12-31T23:40:28Z
          timestamptz    | '1969-12-31T23:59:59.999999000000Z' | 1969-12-31T23:59:59.999999Z
          timestamptz    | '9999-12-31T23:59:59Z'  | 9999-12-31T23:59:59Z
          timestamptz    | 631152000               | 1990-01-01T00:00:00Z
          timestamptz    | 4133980799              | 2100-12-31T23:59:59Z
          timestamptz    | 1700000000123           | 2023-11-14T22:13:20.123Z
          timestamptz    | '1700000000123456'      | 2023-11-14T22:13:20.123456Z
          timestamptz    | 1700000000123456000     | 2023-11-14T22:13:20.123456Z
          timestamptz    | 1700000000.25           | 2023-11-14T22:13:20.250Z
          timestamptz    | 1.7e12                  | 2023-11-14T22:13:20Z
          timestamp      | '2026-03-02T09:47:00'   | 2026-03-02T09:47:00Z
          timestamp      | '2026-03-02T09:47:00+00:00' | 2026-03-02T09:47:00Z
          timestamp      | 1700000000              | 2023-11-14T22:13:20Z
          timestamp_ns   | '1969-03-02 09:47:00.123456789'  | 1969-03-02T09:47:00.123456789Z
          timestamptz_ns | 1700000000123456789              | 2023-11-14T22:13:20.123456789Z
          timestamptz_ns | '2262-04-11T23:47:16.854775807Z' | 2262-04-11T23:47:16.854775807Z
          string         | ''                      | ``
          string         | 'Tromsø 🌊'             | Tromsø 🌊
          string         | '\\ud83c\\udf0a\\u0041\\/' | 🌊A/
          string         | 1.50E+3                 | 1.50E+3
          string         | -0                      | -0
          string         | false                   | false
          uuid           | '00112233-4455-6677-8899-AABBccddeeff' | 00112233445566778899aabbccddeeff
          binary         | 'AP8='                  | 00ff
          binary         | 'AP8'                   | 00ff
          binary         | '-_8='                  | fbff
          binary         | ''                      | ``
          fixed 2        | '+/8='                  | fbff
          """)
  void readsTheTrueValue(String type, String json, String expected) {
    assertThat(show(row(decode(type, json)).getField(0))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          boolean        | 2                       | neither true nor false
          date           | '20245-01-01'           | set format
          date           | '01/02/2024'            | set format
          date           | '+9999999-01-01'        | out of range
          time           | 3600                    | set unit
          timestamp      | '0000-00-00 00:00:00'   | zero date
          timestamptz    | '+294248-01-01T00:00:00Z'   | out of range
          timestamptz    | '2026-03-02 09:47:00 UTC+1' | set format
          timestamptz    | '2026-03-02 09:47:00 CST'   | set format
          decimal 5 2    | 'BNI='                  | set format: base64
          double         | 9007199254740993        | cannot hold
          float          | 16777217                | cannot hold
          boolean        | []                      | expected a boolean, found an array
          int            | 2147483648              | out of range
          int            | -2147483649             | out of range
          long           | 9223372036854775808     | out of range
          long           | -9223372036854775809    | out of range
          long           | 1e999999999             | out of range
          long           | 1e-999999999            | fraction
          long           | 1e99999999999           | exponent
          long           | 100e2147483647          | out of range
          long           | 1.5                     | expected a long, found "1.5": it has a fraction
          long           | 'n/a'                   | not a number
          long           | ''                      | not a number
          long           | '-'                     | not a number
          long           | '1 000'                 | not a number
          long           | '1e'                    | not a number
          long           | '١٢'                    | not a number
          long           | true                    | not a number
          long           | 012                     | invalid JSON
          float          | 3.5e38                  | out of range
          float          | 1e-50                   | zero
          double         | -1e309                  | out of range
          double         | 1e-999                  | zero
          double         | NaN                     | NaN
          double         | -Infinity               | Infinity
          double         | 'NaN'                   | not a number
          double         | '0x1p3'                 | not a number
          double         | '1d'                    | not a number
          decimal 5 2    | 1000                    | out of range
          decimal 5 2    | 1.234                   | too many digits after the point
          decimal 2 2    | 1                       | out of range
          decimal 38 0   | 1e38                    | out of range
          decimal 38 2   | 1e999999999             | out of range
          decimal 38 2   | 1e-999999999            | too many digits after the point
          date           | '2023-02-29'            | no such date
          date           | '0000-00-00'            | no such date
          date           | '23-2-3'                | expected a date like
          date           | '2023-02-03T23:00:00Z'  | time of day would be lost
          date           | 19782                   | expected a date like
          time           | '24:00:00'              | no such time
          time           | '10:00:00.0000001'      | finer than a microsecond
          time           | '10:00:00Z'             | expected a time like
          timestamptz    | '2026-03-02T09:47:00'   | ambiguous
          timestamptz    | '2026-03-02'            | expected a timestamptz like
          timestamptz    | '2026-03-02T09:47:00.Z' | expected a timestamptz like
          timestamptz    | '2026-03-02T09:47:00Zx' | expected a timestamptz like
          timestamptz    | '2026-03-02T09:47:00+01:' | expected a timestamptz like
          timestamptz    | '2026-04-31T09:47:00Z'  | no such date
          timestamptz    | '2016-12-31T23:59:60Z'  | no such time
          timestamptz    | '2026-03-02T09:47:00+24:00'    | no such offset
          timestamptz    | '2026-03-02T09:47:00.1234567Z' | finer than a microsecond
          timestamptz    | 1700000000123456789     | finer than a microsecond
          timestamptz    | 0                       | 1990 to 2100
          timestamptz    | 631151999               | 1990 to 2100
          timestamptz    | 4133980800              | 1990 to 2100
          timestamptz    | -1700000000             | 1990 to 2100
          timestamptz    | 9999999999999999999     | 1990 to 2100
          timestamptz    | 1e999999999             | 1990 to 2100
          timestamptz    | 1e-999999999            | 1990 to 2100
          timestamp      | '2026-03-02T09:47:00+01:00'       | offset would be lost
          timestamp_ns   | '2026-03-02T09:47:00.1234567891'  | finer than a nanosecond
          timestamp_ns   | 1700000000.1234567891             | finer than a nanosecond
          timestamp_ns   | '1600-01-01T00:00:00'             | 1677 to 2262
          timestamptz_ns | '2262-04-11T23:47:16.854775808Z'  | 1677 to 2262
          string         | {'a':1}                 | expected a string, found an object
          string         | '\\ud83c'               | surrogate
          string         | 'a\\udf0a\\ud83c'       | surrogate
          uuid           | '1-1-1-1-1'             | expected a uuid
          uuid           | '00112233-4455-6677-8899-aabbccddeefg' | expected a uuid
          uuid           | '00112233+4455-6677-8899-aabbccddeeff' | expected a uuid
          binary         | 'a b'                   | not base64
          binary         | 1234                    | base64 string, found 1234
          fixed 3        | 'AP8='                  | its length is 2
          """)
  void refusesWhatItWouldHaveToChange(String type, String json, String expected) {
    assertThat(reason(decode(type, json))).startsWith("v: ").contains(expected);
  }

  private static Decoded decode(String type, String json) {
    return decoder(shape(UnknownFields.REJECT, Column.of("v", Fixtures.type(type))))
        .decode(record("{'v':" + json + "}"));
  }
}
