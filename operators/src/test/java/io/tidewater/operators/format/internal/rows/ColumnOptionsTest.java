package io.tidewater.operators.format.internal.rows;

import static io.tidewater.operators.format.internal.rows.Fixtures.decoder;
import static io.tidewater.operators.format.internal.rows.Fixtures.json;
import static io.tidewater.operators.format.internal.rows.Fixtures.reason;
import static io.tidewater.operators.format.internal.rows.Fixtures.record;
import static io.tidewater.operators.format.internal.rows.Fixtures.row;
import static io.tidewater.operators.format.internal.rows.Fixtures.shape;
import static io.tidewater.operators.format.internal.rows.Fixtures.show;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.format.internal.text.TextParser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnOptionsTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          date         | unit=days            | 19782                  | 19782
          date         | unit=days            | '2024-02-29'           | 19782
          date         | unit=millis          | -86400000              | -1
          date         | format=dd/MM/yyyy    | '29/02/2024'           | 19782
          date         | format=dd/MM/yyyy    | '2024-02-29'           | 19782
          date         | format=yyyyMMdd      | 20240229               | 19782
          date         | format=d MMM yyyy    | '29 FEB 2024'          | 19782
          time         | unit=millis          | 1500                   | 1500000
          time         | format=h:mm a        | '12:01 am'             | 60000000
          timestamptz  | unit=seconds         | 0                      | 1970-01-01T00:00:00Z
          timestamptz  | unit=seconds         | -0.25                  | 1969-12-31T23:59:59.750Z
          timestamptz  | unit=micros          | 1700000000             | 1970-01-01T00:28:20Z
          timestamp_ns | unit=nanos           | -9223372036854775808   | 1677-09-21T00:12:43.145224192Z
          timestamptz  | zone=Europe/Oslo     | '2026-07-01 12:00'     | 2026-07-01T10:00:00Z
          timestamptz  | zone=Europe/Oslo     | '2026-10-25 02:30+01'  | 2026-10-25T01:30:00Z
          timestamptz  | zone=Europe/Oslo     | 1700000000             | 2023-11-14T22:13:20Z
          timestamp    | zone=Europe/Oslo     | '2026-07-01 12:00-01'  | 2026-07-01T15:00:00Z
          timestamp    | zone=Europe/Oslo     | '2026-07-01 12:00'     | 2026-07-01T12:00:00Z
          timestamp    | zone=Europe/Oslo     | 1700000000             | 2023-11-14T23:13:20Z
          timestamptz  | format=dd.MM.yyyy HH:mm;zone=+02:00 | '01.02.2024 10:00' | 2024-02-01T08:00:00Z
          timestamptz  | format=dd/MMM/yyyy:HH:mm:ss Z | '01/Feb/2024:10:00:00 -0700' | 2024-02-01T17:00:00Z
          timestamptz  | format=EEE, d MMM yyyy HH:mm z | 'Thu, 1 Feb 2024 10:00 GMT' | 2024-02-01T10:00:00Z
          timestamptz  | format=yyyy-MM-dd HH:mm VV | '2024-02-01 10:00 Asia/Tokyo' | 2024-02-01T01:00:00Z
          decimal 5 2  | format=base64        | 'BNI='                 | 12.34
          decimal 5 2  | format=base64        | '/w=='                 | -0.01
          decimal 5 2  | format=base64        | 123                    | 123.00
          int          | min=1;max=1          | 1                      | 1
          int          | min=1;allowed=1      | null                   | null
          double       | min=0;allowed=0      | -0.0                   | -0.0
          decimal 5 2  | allowed=1.5,2        | 1.50                   | 1.50
          string       | allowed=ø,b          | 'ø'                    | ø
          binary       | allowed=AP8=         | 'AP8'                  | 00ff
          date         | unit=days;max=1970-01-02 | 1                  | 1
          """)
  void readsTheTrueValue(String type, String options, String json, String expected) {
    assertThat(show(row(decode(type, options, json)).getField(0))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          date         | none                 | 19782                  | set unit, such as days
          timestamptz  | none                 | 86400                  | set unit
          timestamptz  | none                 | '2026-07-01 12:00'     | set zone
          timestamp    | none                 | '2026-07-01 12:00+01'  | set zone
          date         | unit=millis          | 1                      | time of day would be lost
          date         | unit=days            | 2147483648             | out of range
          time         | unit=seconds         | 86400                  | no such time
          time         | unit=seconds         | -1                     | no such time
          timestamptz  | unit=nanos           | 1                      | finer than a microsecond
          timestamptz  | unit=seconds         | 9223372036855          | out of range
          timestamptz  | unit=days            | 1e999999999            | out of range
          timestamptz  | unit=days            | 1e-999999999           | finer than a nanosecond
          timestamptz  | zone=Europe/Oslo     | '2026-03-29 02:30'     | skip that time
          timestamptz  | zone=Europe/Oslo     | '2026-10-25 02:30'     | show that time twice
          date         | format=dd/MM/yyyy    | '30/02/2024'           | no such date
          date         | format=yyyy-dd-MM    | '2024-01-13'           | no such date
          date         | format=dd/MM/yyyy    | '01/02/24'             | does not match format
          timestamp    | format=yyyyMMddHHmm  | 1700000000             | format
          timestamptz  | format=d/M/yyyy HH:mm z | '1/2/2024 10:00 CST' | name is ambiguous
          time         | format=HH:mmXXX      | '10:00+01:00'          | offset would be lost
          decimal 5 2  | format=base64        | '12.5'                 | not base64
          decimal 5 2  | format=base64        | 'AYag'                 | out of range
          int          | min=1                | 0                      | "0" is not at least min (1)
          long         | max=9007199254740992 | 9007199254740993       | max
          decimal 5 2  | max=1.5              | 1.51                   | max (1.5)
          string       | allowed=a,b          | 'A'                    | "A" is not among the allowed
          timestamptz  | min=2024-01-01 00:00;zone=+01:00 | '2023-12-31T22:59Z' | min
          """)
  void refusesWithTheOptionThatMatters(String type, String options, String json, String expected) {
    assertThat(reason(decode(type, options, json))).startsWith("v: ").contains(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          long        | unit=days                  | unit is only for
          time        | unit=days                  | cannot count days
          date        | zone=UTC                   | zone is only for
          string      | format=yyyy                | format is only for
          decimal 5 2 | format=hex                 | base64
          date        | format=yyyy-mm-dd          | does not give a whole date
          date        | format=YYYY-MM-dd          | does not give a whole date
          date        | format=yyyy-MM-dd hh:mm    | does not give a whole date
          timestamp   | format=yyyy-MM-dd hh:mm    | does not give a whole timestamp
          timestamp   | format=yyyy-MM-ddTHH:mm    | is not a pattern
          date        | format=yyyyMMdd;unit=days  | keep one
          string      | min=a                      | min and max are only for
          int         | min=2;max=1                | min is above max
          int         | allowed=1,x                | allowed must be an int, not "x"
          long        | tokenized                  | only a string
          """)
  void faultyOptionsAreRefusedBeforeAnyRecord(String type, String options, String expected) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TextParser.of(column(type, options)))
        .withMessageContaining(expected);
  }

  private static Decoded decode(String type, String options, String json) {
    return decoder(shape(UnknownFields.REJECT, column(type, options)))
        .decode(record("{'v':" + json + "}"));
  }

  private static Column column(String type, String options) {
    return Column.of("v", Fixtures.type(type)).with(Fixtures.options(options));
  }
}
