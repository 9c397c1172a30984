package io.tidewater.sinks.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.util.Map;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogSettingsTest {
  private static final String S3_FILE_IO = "org.apache.iceberg.aws.s3.S3FileIO";

  @ParameterizedTest
  @CsvSource({
    "jdbc:x://db/a?password=p, jdbc:x://db/a, password, p",
    "jdbc:x://db/a?user=me&password=a%26b;c&ssl=true, jdbc:x://db/a?user=me&ssl=true, password, a&b;c",
    "jdbc:x://db:1/a?user=a@b&sslpassword=p, jdbc:x://db:1/a?user=a@b, sslpassword, p",
    "jdbc:x://me:p+%2F@q@db:1/a, jdbc:x://db:1/a, password, p+/@q",
    "jdbc:x://me:p@db/a, jdbc:x://db/a, user, me",
    "jdbc:x://db;password=a?%b;c=d, jdbc:x://db;c=d, password, a?%b",
    "jdbc:x://db;password={a;}}b};c=d, jdbc:x://db;c=d, password, a;}b",
  })
  void movesAPasswordOutOfTheUri(String uri, String bare, String option, String value) {
    assertThat(CatalogSettings.complete(Map.of("uri", uri)))
        .containsEntry("uri", bare)
        .containsEntry("jdbc." + option, value);
  }

  @Test
  void leavesAUriWithoutAPasswordAlone() {
    Map<String, String> given = Map.of("uri", "jdbc:sqlite:file:///a;b/c%20d.db?mode=ro");
    assertThat(CatalogSettings.complete(given)).isEqualTo(given);
  }

  @ParameterizedTest
  @CsvSource({"hunter2, jdbc:none://db/a", "%hunter2, jdbc.password"})
  void showsNoPasswordInAnError(String password, String said) {
    Map<String, String> catalog =
        Map.of("type", "jdbc", "warehouse", "w", "uri", "jdbc:none://db/a?password=" + password);
    assertThatThrownBy(() -> Catalogs.open(catalog))
        .hasMessageContaining(said)
        .satisfies(e -> assertThat(ExceptionUtils.stringifyException(e)).doesNotContain("hunter"));
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc, s3://b/w, true",
    "hive, s3a://b/w, true",
    "rest, s3://b/w, false",
    "jdbc, /w, false"
  })
  void readsAWarehouseOnS3WithIcebergsOwnClient(String type, String warehouse, boolean isSet) {
    assertThat(
            CatalogSettings.complete(Map.of("type", type, "warehouse", warehouse)).get("io-impl"))
        .isEqualTo(isSet ? S3_FILE_IO : null);
  }

  @Test
  @Timeout(value = 50, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void givesUpOnARestCatalogThatDoesNotAnswer() throws IOException {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Map<String, String> catalog =
          CatalogSettings.complete(
              Map.of("type", "rest", "uri", "http://localhost:" + silent.getLocalPort()));
      // The minute that it waits by default is too long for a test.
      catalog.replaceAll((key, value) -> value.equals("60000") ? "200" : value);

      assertThatThrownBy(() -> Catalogs.open(catalog))
          .hasRootCauseInstanceOf(SocketTimeoutException.class);
    }
  }

  @Test
  void keepsWhatTheUserSet() {
    Map<String, String> given =
        Map.of(
            "uri", "jdbc:postgresql://db/a",
            "jdbc.socketTimeout", "5",
            "warehouse", "s3://b",
            "io-impl", "mine");
    assertThat(CatalogSettings.complete(given)).containsAllEntriesOf(given);
  }

  @Test
  void refusesAHadoopCatalogOnS3() {
    assertThatThrownBy(() -> Catalogs.open(Map.of("type", "hadoop", "warehouse", "s3a://b/w")))
        .hasMessageContaining("Set the catalog's type");
  }
}
