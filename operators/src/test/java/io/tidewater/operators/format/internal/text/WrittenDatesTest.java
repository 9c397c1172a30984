package io.tidewater.operators.format.internal.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Simple;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WrittenDatesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DATE        | 2026/03/02                             | 2026-03-02
          DATE        | 2026.3.2                               | 2026-03-02
          DATE        | 2026-3-2                               | 2026-03-02
          DATE        | 2026-Mar-02                            | 2026-03-02
          DATE        | 2 March 2026                           | 2026-03-02
          DATE        | 2nd of March, 2026                     | 2026-03-02
          DATE        | 02-MAR-2026                            | 2026-03-02
          DATE        | 02Mar2026                              | 2026-03-02
          DATE        | March 2, 2026                          | 2026-03-02
          DATE        | Monday, Mar. 2nd 2026                  | 2026-03-02
          DATE        | Sept 3, 2026                           | 2026-09-03
          TIME        | 9:47                                   | 09:47:00
          TIME        | 12:01:02.5 am                          | 00:01:02.5
          TIME        | 12:01 PM                               | 12:01:00
          TIMESTAMP   | 2026/03/02 9:47                        | 2026-03-02T09:47:00
          TIMESTAMP   | March 2, 2026 at 9:47 p.m.             | 2026-03-02T21:47:00
          TIMESTAMP   | Mon Mar  2 09:47:00 2026               | 2026-03-02T09:47:00
          TIMESTAMPTZ | 2026/03/02T09:47:00.123Z               | 2026-03-02T09:47:00.123Z
          TIMESTAMPTZ | 20260302T094700Z                       | 2026-03-02T09:47:00Z
          TIMESTAMPTZ | Mon, 02 Mar 2026 09:47:00 GMT          | 2026-03-02T09:47:00Z
          TIMESTAMPTZ | 02/Mar/2026:09:47:00 -0700             | 2026-03-02T16:47:00Z
          TIMESTAMPTZ | Mon Mar 02 09:47:00 UTC 2026           | 2026-03-02T09:47:00Z
          TIMESTAMPTZ | Mon Mar 02 2026 09:47:00 GMT+0100 (CET) | 2026-03-02T08:47:00Z
          """)
  void aFormWithOneMeaningIsRead(Simple type, String written, String iso) throws BadValueException {
    assertThat(TextParser.of(type).parse(written)).isEqualTo(TextParser.of(type).parse(iso));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DATE        | 02/03/2026                   | set format
          DATE        | 25.03.2026                   | set format
          DATE        | 26/03/02                     | set format
          DATE        | 2 March 26                   | set format
          DATE        | March 2026                   | set format
          DATE        | 2 Marz 2026                  | set format
          DATE        | Tuesday, 2 March 2026        | set format
          DATE        | 30 February 2026             | no such date
          DATE        | 2026/13/02                   | no such date
          DATE        | 2 March 2026 09:47           | time of day would be lost
          TIME        | 13:00 PM                     | set format
          TIMESTAMPTZ | 2 March 2026 09:47           | set zone
          TIMESTAMPTZ | Mon Mar 02 09:47:00 CST 2026 | set format
          """)
  void anyOtherIsRefused(Simple type, String written, String reason) {
    assertThatThrownBy(() -> TextParser.of(type).parse(written)).hasMessageContaining(reason);
  }
}
