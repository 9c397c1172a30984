package io.tidewater.operators.format.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.avro.AvroRecords;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The registry demands a client certificate. One self-signed key serves both sides. */
class RegistryTlsTest {
  private static final String PASSWORD = "st0re-secret";

  @TempDir private static Path folder;
  private static FakeRegistry registry;

  @BeforeAll
  static void start() throws Exception {
    KeyStore keys = generateKey();
    Certificate certificate = keys.getCertificate("key");
    Files.writeString(
        folder.resolve("trust.pem"),
        "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
            .formatted(Base64.getMimeEncoder().encodeToString(certificate.getEncoded())));
    for (String type : List.of("pkcs12", "jks")) {
      KeyStore store = KeyStore.getInstance(type);
      store.load(null, null);
      store.setCertificateEntry("registry", certificate);
      try (OutputStream file = Files.newOutputStream(folder.resolve("trust." + type))) {
        store.store(file, PASSWORD.toCharArray());
      }
    }
    registry = new FakeRegistry(server(keys));
  }

  @AfterAll
  static void stop() {
    registry.close();
  }

  @ParameterizedTest
  @CsvSource({"trust.pem, ''", "trust.jks, ''", "trust.pkcs12, " + PASSWORD})
  void readsThroughEachKindOfTrustStore(String trust, String password) throws Exception {
    byte[] value = AvroRecords.fromHex(registry.add("\"int\""), "02");

    assertThat(
            AvroRecords.text(
                at(registry.url(), trust, password, "key.p12").newReader().read(value)))
        .isEqualTo("1");
  }

  @ParameterizedTest
  @CsvSource({
    "'', '', key.p12, SSLHandshakeException",
    "trust.pem, '', '', gives no answer",
    "absent.pem, '', key.p12, cannot read the schema registry's truststore",
    "trust.pkcs12, '', key.p12, it may need truststore-password",
    "trust.pkcs12, wrong-secret, key.p12, cannot read the schema registry's truststore",
    "trust.pem, '', trust.pem, cannot read the schema registry's keystore"
  })
  void aFaultIsAnOutage(String trust, String password, String key, String message) {
    assertThatThrownBy(at(registry.url(), trust, password, key)::probe)
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("secret");
  }

  @Test
  void theCertificateMustNameTheHost() {
    String url = registry.url().replace("127.0.0.1", "localhost");

    assertThatThrownBy(at(url, "trust.pem", "", "key.p12")::probe)
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("matching localhost");
  }

  private static AvroEncoding at(String url, String trust, String password, String key) {
    return new AvroEncoding(
        new RegistryAccess(url, "", "", path(trust), password, path(key), PASSWORD));
  }

  private static String path(String name) {
    return name.isEmpty() ? "" : folder.resolve(name).toString();
  }

  private static KeyStore generateKey() throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-alias", "key", "-keyalg", "EC"));
    command.addAll(List.of("-dname", "CN=registry", "-ext", "san=ip:127.0.0.1"));
    command.addAll(List.of("-keystore", path("key.p12"), "-storepass", PASSWORD));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    assertThat(keytool.waitFor()).as(output).isZero();
    return KeyStore.getInstance(folder.resolve("key.p12").toFile(), PASSWORD.toCharArray());
  }

  private static HttpsServer server(KeyStore store) throws Exception {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, PASSWORD.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    HttpsServer server = HttpsServer.create(FakeRegistry.LOOPBACK, 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(context) {
          @Override
          public void configure(HttpsParameters parameters) {
            SSLParameters demanding = context.getDefaultSSLParameters();
            demanding.setNeedClientAuth(true);
            parameters.setSSLParameters(demanding);
          }
        });
    return server;
  }
}
