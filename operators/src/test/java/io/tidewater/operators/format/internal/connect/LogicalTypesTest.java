package io.tidewater.operators.format.internal.connect;

import static io.tidewater.operators.format.internal.connect.Wrapped.read;
import static io.tidewater.operators.format.internal.connect.Wrapped.text;
import static io.tidewater.operators.format.internal.connect.Wrapped.wrap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.text.TextParser;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogicalTypesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          int32  | connect.Date        | 19439               | DATE         | '2023-03-23'
          int32  | connect.Time        | 36803001            | TIME         | '10:13:23.001'
          int64  | connect.Timestamp   | 1679581805123       | TIMESTAMPTZ  | '2023-03-23T14:30:05.123Z'
          int32  | time.Date           | -1                  | DATE         | '1969-12-31'
          int32  | time.Date           | -719162             | DATE         | '0001-01-01'
          int32  | time.Time           | 0                   | TIME         | '00:00:00'
          int64  | time.MicroTime      | 86399999999         | TIME         | '23:59:59.999999'
          int64  | time.NanoTime       | 3600000001000       | TIME         | '01:00:00.000001'
          int64  | time.Timestamp      | -1                  | TIMESTAMP    | '1969-12-31T23:59:59.999'
          int64  | time.MicroTimestamp | 253402300799999999  | TIMESTAMP    | '9999-12-31T23:59:59.999999'
          int64  | time.NanoTimestamp  | 1679581805000000001 | TIMESTAMP_NS | '2023-03-23T14:30:05.000000001'
          string | time.ZonedTimestamp | '2023-03-23T07:10:00+02:00' | TIMESTAMPTZ | '2023-03-23T07:10:00+02:00'
          string | time.ZonedTime      | '10:15:30Z'         | STRING       | '10:15:30Z'
          string | time.IsoDate        | '2023-03-23Z'       | DATE         | '2023-03-23'
          string | time.IsoTime        | '10:15:30.5Z'       | TIME         | '10:15:30.5'
          string | time.IsoTimestamp   | '2023-03-23T07:10:00Z' | TIMESTAMP | '2023-03-23T07:10:00'
          int32  | time.Year           | 2023                | INT          | 2023
          int64  | time.MicroDuration  | -5                  | LONG         | -5
          double | time.MicroDuration  | 1.5E10              | DOUBLE       | 1.5E10
          int64  | time.NanoDuration   | 7                   | LONG         | 7
          string | time.Interval       | 'P1Y2M3DT4H5M6.78S' | STRING       | 'P1Y2M3DT4H5M6.78S'
          bytes  | data.Bits           | 'xwc='              | BINARY       | 'xwc='
          string | data.Json           | '[1, 2]'            | STRING       | '[1, 2]'
          string | data.Xml            | '<a/>'              | STRING       | '<a/>'
          string | data.Enum           | 'a'                 | STRING       | 'a'
          string | data.EnumSet        | 'a,b'               | STRING       | 'a,b'
          string | data.Ltree          | 'a.b'               | STRING       | 'a.b'
          string | data.Tsvector       | 'a:1'               | STRING       | 'a:1'
          string | data.Uuid | '123e4567-e89b-12d3-a456-426614174000' | UUID | '123e4567-e89b-12d3-a456-426614174000'
          int8   | data.Unheard        | -128                | INT          | -128
          int16  | data.Unheard        | 32767               | INT          | 32767
          float  | data.Unheard        | 0.10                | FLOAT        | 0.10
          string | time.Date           | 'today'             | STRING       | 'today'
          """)
  void aValueIsSpeltForItsColumn(String stored, String name, String value, Simple type, String text)
      throws BadValueException {
    Payload payload = read(wrap(schema(stored, name), value));

    assertThat(payload.schema()).isEqualTo(type);
    assertThat(text(payload)).isEqualTo(text);
    assertThat(TextParser.of(type).parse(text.replace("'", ""))).isNotNull();
  }

  @ParameterizedTest
  @CsvSource({
    "time.MicroTime, 3020399000000, TIME, 838:59:59",
    "time.MicroTime, -1500000, TIME, -00:00:01.500",
    "time.MicroTime, 86400000000, TIME, 24:00:00",
    "time.NanoTime, 100, TIME, 00:00:00.000000100",
    "time.NanoTime, -9223372036854775808, TIME, -2562047:47:16.854775808",
    "time.Date, -2147472692, DATE, infinity",
    "time.Date, -622191234, DATE, infinity",
    "connect.Date, -2147472691, DATE, -infinity",
    "time.Date, 9223372036854775807, DATE, day 9223372036854775807",
    "time.Timestamp, 9223372036825200000, TIMESTAMP, infinity",
    "time.Timestamp, 9223372036825200, TIMESTAMP, infinity",
    "time.Timestamp, 9223372036825200001, TIMESTAMP, +292278994-08-16T23:00:00.001",
    "connect.Timestamp, -9223372036832400, TIMESTAMPTZ, -infinity",
    "time.MicroTimestamp, -9223372036832400000, TIMESTAMP, -infinity",
    "time.MicroTimestamp, 9223372036825200000, TIMESTAMP, infinity",
    "time.NanoTimestamp, 9223372036854775807, TIMESTAMP_NS, infinity",
    "time.NanoTimestamp, -9223372036854775808, TIMESTAMP_NS, -infinity"
  })
  void aValueOutOfRangeIsKeptTrueForTheColumnToRefuse(
      String name, String value, Simple type, String text) throws BadValueException {
    assertThat(text(read(wrap(schema("int64", name), value)))).isEqualTo("'" + text + "'");
    assertThatThrownBy(() -> TextParser.of(type).parse(text)).isInstanceOf(BadValueException.class);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "8, 3, 12345.110, 8, 3, 12345.110",
        "8, 2, 'MDk=', 8, 2, 123.45",
        "8, 2, 'z8c=', 8, 2, -123.45",
        "8, 8, 'AQ==', 8, 8, 0.00000001",
        ", 0, 'AP//////////', 38, 0, 18446744073709551615",
        "40, 3, 1E+2, 38, 3, 1E+2",
        "5, -2, 'ew==', 7, 0, 12300",
        "2, 5, 'DA==', 5, 5, 0.00012",
        "60, 2147483647, 'AQ==', 38, 38, 1E-2147483647",
        "1, -2147483648, 'AQ==', 38, 0, 1E2147483648"
      })
  void aDecimalGetsTheNearestType(
      String precision, int scale, String value, int digits, int decimals, String text)
      throws BadValueException {
    String schema =
        "{'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'%d'%s}}"
            .formatted(
                scale, precision == null ? "" : ",'connect.decimal.precision':'" + precision + "'");

    Payload payload = read(wrap(schema, value));

    assertThat(payload.schema()).isEqualTo(new Decimal(digits, decimals));
    assertThat(text(payload)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"9223372036825200000, infinity", "-9223372036832400000, -infinity"})
  void anInfinityInIsoFormIsKnownToo(long micros, String text) throws BadValueException {
    Instant standIn = Instant.EPOCH.plus(micros / 1000, ChronoUnit.MILLIS);
    String iso = DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(standIn.atOffset(ZoneOffset.UTC));

    assertThat(text(read(wrap(schema("string", "time.IsoTimestamp"), "'" + iso + "'"))))
        .isEqualTo("'" + text + "'");
  }

  @Test
  void aDecimalOfVariableScaleIsSpeltExactly() throws BadValueException {
    String schema =
        "{'type':'struct','name':'io.debezium.data.VariableScaleDecimal','fields':"
            + "[{'type':'int32','field':'scale'},{'type':'bytes','field':'value'}]}";

    Payload payload = read(wrap(schema, "{'value':'MDk=','scale':6}"));

    assertThat(payload.schema()).isEqualTo(new ColumnType.Decimal(38, 18));
    assertThat(text(payload)).isEqualTo("'0.012345'");
    assertThatThrownBy(() -> read(wrap(schema, "{'value':'MDk='}")))
        .hasMessageContaining("one whole scale");
    assertThatThrownBy(() -> read(wrap(schema, "{'scale':0,'value':'" + "f39/".repeat(999) + "'}")))
        .hasMessageContaining("longer than 1000 digits");
  }

  private static String schema(String stored, String name) {
    String prefix = name.startsWith("connect.") ? "org.apache.kafka.connect.data." : "io.debezium.";
    return "{'type':'" + stored + "','name':'" + prefix + name.replace("connect.", "") + "'}";
  }
}
