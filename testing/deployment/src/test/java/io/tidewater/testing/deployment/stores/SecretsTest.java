package io.tidewater.testing.deployment.stores;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class SecretsTest {
  @Test
  void findsASecretInEachEncoding() {
    Secrets secrets = new Secrets();
    secrets.make("another");
    String secret = secrets.make("this one");
    for (String before : List.of("", "a", "a:")) {
      String text = before + secret + "!";
      byte[] plain = text.getBytes(UTF_8);
      assertThat(
              List.of(
                  plain,
                  text.getBytes(UTF_16BE),
                  text.getBytes(UTF_16LE),
                  Base64.getEncoder().encode(plain),
                  Base64.getUrlEncoder().encode(plain),
                  HexFormat.of().formatHex(plain).getBytes(UTF_8)))
          .allSatisfy(bytes -> assertThat(secrets.in(bytes)).containsExactly("this one"));
    }
  }
}
