package io.tidewater.jobs.launch;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UrlSecretsTest {
  @ParameterizedTest
  @CsvSource({
    "https://me:p@ss@host/a, https://***@host/a",
    "https://me:p/ss@host/a, https://***@host/a",
    "jdbc:x://host/db?user=me&Password=p&ssl=true, jdbc:x://host/db?user=me&Password=***&ssl=true",
    "jdbc:x://host;pwd=p;a=b, jdbc:x://host;pwd=***;a=b",
    "http://host:80/a@b, http://host:80/a@b",
    "file:///home/me@work/a, file:///home/me@work/a"
  })
  void masksCredentialsAndNothingElse(String text, String shown) {
    assertThat(UrlSecrets.hide(text)).isEqualTo(shown);
  }
}
