package io.tidewater.jobs.decoding;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Debezium's decimals and timestamps, where no schema gives their scale or unit. */
class SchemalessChangesTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          decimal(10,2) | 0900
          decimal(10,2) | 1234
          decimal(10,2) | +123
          decimal(38,2) | 1e10
          decimal(38,2) | 12345678
          decimal(10,0) | 0900
          decimal(20,0) | 1E+5
          long          | 0900
          double        | 1e10
          """)
  void base64IsNotReadAsANumber(String type, String text) throws IOException {
    assertThat(column("'" + type + "'").reason(change("'" + text + "'")))
        .startsWith("n:")
        .contains("format: base64", "format: digits");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          decimal(10,2) | 900.00   | 900.00
          decimal(10,2) | 0.90     | 0.90
          decimal(10,2) | -123     | -123.00
          decimal(10,2) | 12345678 | 12345678.00
          decimal(10,0) | 1234     | 1234
          decimal(10,0) | 0        | 0
          long          | 1234     | 1234
          """)
  void digitsAreRead(String type, String text, String expected) throws IOException {
    assertThat(column("'" + type + "'").row(change("'" + text + "'")))
        .isEqualTo("id=1 n=" + expected);
  }

  @Test
  void aFormatSettlesIt() throws IOException {
    assertThat(column("{type: 'decimal(10,2)', format: base64}").row(change("'0900'")))
        .isEqualTo("id=1 n=-28924.92");
    assertThat(column("{type: 'decimal(10,2)', format: digits}").row(change("'0900'")))
        .isEqualTo("id=1 n=900.00");
    assertThat(column("{type: int, format: digits}").row(change("'0900'"))).isEqualTo("id=1 n=900");
    assertThat(column("'decimal(10,2)'").row(change("1234"))).isEqualTo("id=1 n=1234.00");
  }

  @Test
  void aColumnThatHasHadBase64TakesNoDigitsThatCouldBeIt() throws IOException {
    Decoding decoding = column("'decimal(10,0)'");

    assertThat(decoding.reason(change("'BNI='"))).contains("format: base64");
    assertThat(decoding.reason(change("'1234'"))).contains("format: base64");
    assertThat(decoding.row(change("'12'"))).isEqualTo("id=1 n=12");
    assertThat(decoding.row(change("'1234'"))).isEqualTo("id=1 n=1234");
  }

  @Test
  void aSourceOfAnotherScaleMaySendWholeNumbers() throws IOException {
    Decoding decoding = column("'decimal(10,2)'");
    decoding.row(change("'12.50'"));
    assertThat(decoding.reason(change("'1234'"))).contains("base64");

    decoding.row(change("'12.5'"));
    assertThat(decoding.row(change("'1234'"))).isEqualTo("id=1 n=1234.00");
  }

  @Test
  void theElementsOfAnArrayAreCheckedToo() throws IOException {
    assertThat(column("'list<decimal(10,2)>'").reason(change("['0900']"))).startsWith("n[0]:");
  }

  @Test
  void aTimeEarlyIn1970IsNotTakenForOneInACoarserUnit() throws IOException {
    Decoding guessing = column("timestamp");
    assertThat(guessing.row(change("1772445600000000"))).isEqualTo("id=1 n=2026-03-02T10:00");

    assertThat(guessing.reason(change("1772445600000"))).contains("micros", "set unit");
    assertThat(column("{type: timestamp, unit: micros}").row(change("1772445600000")))
        .isEqualTo("id=1 n=1970-01-21T12:20:45.600");
  }

  private Decoding column(String type) throws IOException {
    return new Decoding(directory, "debezium-json", "columns: {id: int, n: " + type + "}");
  }

  private static String change(String value) {
    return "{'op': 'c', 'source': {'lsn': 1}, 'after': {'id': 1, 'n': " + value + "}}";
  }
}
