package io.tidewater.jobs.erase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class EraseOptionsTest {
  private static final String VALUES = "Ann\r\n\r\nÅsa\r\n";

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void readsTheEncodingThatAByteOrderMarkNames(String charset) {
    assertThat(subjects(("\uFEFF" + VALUES).getBytes(Charset.forName(charset))))
        .containsExactly("Ann", "Åsa");
  }

  @Test
  void readsUtf8WithoutAMark() {
    assertThat(subjects(VALUES.getBytes(UTF_8))).containsExactly("Ann", "Åsa");
    assertThat(subjects("7".getBytes(UTF_8))).containsExactly("7");
    assertThat(subjects(new byte[0])).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "windows-1252, Line 3 of --values-file is not valid UTF-8",
    "UTF-16LE, without a byte order mark",
    "UTF-32BE, without a byte order mark"
  })
  void refusesOtherEncodingsWithoutQuotingAValue(String charset, String why) {
    assertThatThrownBy(() -> subjects(VALUES.getBytes(Charset.forName(charset))))
        .hasMessageContaining(why)
        .hasMessageNotContaining("Ann");
  }

  private static List<String> subjects(byte[] file) {
    return CommandLine.populateCommand(
            new EraseOptions(), "orders.yaml", "--column", "name", "--values-file", "-")
        .subjects(new ByteArrayInputStream(file));
  }
}
