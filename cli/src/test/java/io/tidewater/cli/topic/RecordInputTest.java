package io.tidewater.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.cli.terminal.CommandException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordInputTest {
  @Test
  void elementsKeepTheirTextAndLine() throws IOException {
    assertThat(
            read(
                " [{\"a\":1.50,\"a\":1e3},\r\n\r\n {\"b\": \"]\\\"},\",\n \"c\": [{}]}, 7,\"x\" ,null]\n"))
        .containsExactly(
            "1 {\"a\":1.50,\"a\":1e3}",
            "3 {\"b\": \"]\\\"},\",\n \"c\": [{}]}",
            "4 7",
            "4 \"x\"",
            "4 null");
    assertThat(read("[{\"a\":1},{\"a\":NaN}]")).containsExactly("1 {\"a\":1}", "1 {\"a\":NaN}");
    assertThat(read("[\n{\"a\":1}\n]")).containsExactly("2 {\"a\":1}");
    assertThat(read("[ ]\n")).isEmpty();
  }

  @Test
  void linesMayEndInCarriageReturnsAlone() throws IOException {
    assertThat(read("{}\r{\"a\":1}\r")).containsExactly("1 {}", "2 {\"a\":1}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[INFO] starting~[INFO] up~{}",
        "[{\"a\":1}]~[{\"a\":2}]",
        "{\"a\":\"one~two\"}~{}",
        "{\"a\":\"{\\\"[\"}~x~{}",
        "{}~{~}",
        "{\"a\":"
      })
  void severalBadLinesAreStillLines(String text) throws IOException {
    assertThat(read(text.replace('~', '\n')))
        .map(record -> record.substring(2))
        .containsExactly(text.split("~", -1));
  }

  /** Wherever the lines of a valid document break, its records are the same. */
  @Test
  void aDocumentIsNeverReadAsLines() throws IOException {
    long seed = Long.getLong("seed", 15);
    var random = new Random(seed);
    List<String> records =
        List.of("{~}", "{~\"a\"~:~{~\"b\":\"}\\\"\"~}~}", "{~\"a\":[~{}~,~{}~]~}", "{\"a\":1}");
    for (int round = 0; round < 2000; round++) {
      List<String> chosen =
          random.ints(1 + random.nextInt(3), 0, records.size()).mapToObj(records::get).toList();
      boolean isArray = random.nextBoolean();
      String form = isArray ? "[~" + String.join("~,~", chosen) + "~]" : String.join("\n", chosen);
      String text =
          Pattern.compile("~").matcher(form).replaceAll(gap -> random.nextInt(3) == 0 ? "\n" : "");
      if (isArray || !text.startsWith(chosen.get(0).replace("~", ""))) {
        assertThat(read(text))
            .as("-Dseed=%s: %s", seed, text)
            .map(record -> record.replaceAll("^\\d+ |\n", ""))
            .isEqualTo(chosen.stream().map(record -> record.replace("~", "")).toList());
      }
    }
  }

  @Test
  void objectsMaySpanLines() throws IOException {
    assertThat(read("{\n \"a\": 1\n}\n{\"a\": 2}{\n}"))
        .containsExactly("1 {\n \"a\": 1\n}", "4 {\"a\": 2}", "4 {\n}");
  }

  @Test
  void anArrayMayBeLargerThanARecord() throws IOException {
    String element = "{\"a\":\"" + "x".repeat(1 << 20) + "\"}";

    assertThat(read("[" + (element + ",").repeat(17) + element + "]")).hasSize(18);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[1,2]",
        "[{\"a\":1}]",
        "[]",
        "[",
        "{",
        "[INFO] up",
        "[{\"a\":1},",
        "{\"a\":",
        "{\"a\":[",
        "{}{}",
        "{\"a\":\"b",
        "{\"a\":1,",
        "}",
        "x"
      })
  void aBadFirstLineIsStillALine(String bad) throws IOException {
    assertThat(read(bad + "\n{\"a\":1}\n{\"a\":2}\n"))
        .containsExactly("1 " + bad, "2 {\"a\":1}", "3 {\"a\":2}");
    assertThat(read(bad + "\n{\"a\":1}")).containsExactly("1 " + bad, "2 {\"a\":1}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [{"a":1},~{"a":2},~        | line 3: the file ends before its array
          [{"a":1},~{"a":{~          | line 2: the file ends inside the record
          [{"a":1} {"a":2}]          | line 1: expected a comma
          [{"a":1},,{"a":2}]         | line 1: expected an element
          {~"a":1~}~{~"a":"b~}       | line 5: a string is not closed
          {~"a":1~},~{~"a":2~}       | line 3: expected { or [
          {"a":1,~{"a":2,~{"a":3}    | line 1: the file ends inside the record
          """)
  void aBrokenDocumentIsRefusedWithItsLine(String text, String why) {
    assertThatThrownBy(() -> read(text.replace('~', '\n')))
        .isInstanceOf(CommandException.class)
        .hasMessageContaining("standard input, " + why);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void aByteOrderMarkNamesTheEncoding(String charset) throws IOException {
    byte[] bytes = "\uFEFF{\"a\":\"é😀\"}\r\n\r\n{}\r\n".getBytes(charset);

    assertThat(read(bytes))
        .containsExactly("1 {\"a\":\"é😀\"}", "3 {}")
        .isEqualTo(read(gzip(bytes)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void wideTextWithoutAByteOrderMarkIsRefused(String charset) {
    for (String text : List.of("{\"a\":1}", "\n[{}]", "bad\n{}")) {
      assertThatThrownBy(() -> read(text.getBytes(charset)))
          .hasMessageContaining("UTF-16 or UTF-32 without a byte order mark");
    }
  }

  @Test
  void textThatBeliesItsByteOrderMarkIsRefused() {
    assertThatThrownBy(() -> read(Arrays.copyOf("\uFEFF{}".getBytes(UTF_16LE), 5)))
        .hasMessageContaining("save it as UTF-8");
  }

  @Test
  void readsEveryMemberOfAGzipAndNoticesACut() throws IOException {
    byte[] member = gzip("{}\n".getBytes(UTF_8));
    var pipe =
        new SequenceInputStream(new ByteArrayInputStream(member), new ByteArrayInputStream(member));

    assertThat(read(pipe)).containsExactly("1 {}", "2 {}");
    assertThatThrownBy(() -> read(Arrays.copyOf(member, member.length - 3)))
        .hasMessageContaining("cut short");
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    var zipped = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(zipped)) {
      gzip.write(bytes);
    }
    return zipped.toByteArray();
  }

  private static List<String> read(String text) throws IOException {
    return read(text.getBytes(UTF_8));
  }

  private static List<String> read(byte[] bytes) throws IOException {
    return read(new ByteArrayInputStream(bytes));
  }

  private static List<String> read(InputStream bytes) throws IOException {
    List<String> records = new ArrayList<>();
    new RecordInput(Path.of("-"), bytes, LineFormat.VALUE)
        .forEach((message, line) -> records.add(line + " " + new String(message.value(), UTF_8)));
    return records;
  }
}
