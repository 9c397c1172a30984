package io.tidewater.operators.format.internal.registry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidewater.operators.decode.UnavailableException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Loads the trust store and the key store for a registry. */
final class RegistryTls {
  private RegistryTls() {}

  static SSLSocketFactory sockets(RegistrySettings access)
      throws UnavailableException, GeneralSecurityException {
    if (access.keyStore().isEmpty() && access.trustStore().isEmpty()) {
      return SSLContext.getDefault().getSocketFactory();
    }
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys(access), trust(access), null);
    return context.getSocketFactory();
  }

  private static KeyManager @Nullable [] keys(RegistrySettings access) throws UnavailableException {
    if (access.keyStore().isEmpty()) {
      return null;
    }
    try {
      Path file = Path.of(access.keyStore());
      char[] password = access.keyStorePassword().toCharArray();
      KeyManagerFactory factory =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      factory.init(KeyStore.getInstance(file.toFile(), password), password);
      return factory.getKeyManagers();
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw unreadable("keystore", access.keyStore(), e);
    }
  }

  private static TrustManager @Nullable [] trust(RegistrySettings access)
      throws UnavailableException {
    if (access.trustStore().isEmpty()) {
      return null;
    }
    try {
      KeyStore store = certificates(Path.of(access.trustStore()), access.trustStorePassword());
      if (store.size() == 0) {
        throw new KeyStoreException("it shows no certificate; it may need truststore-password");
      }
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(store);
      return factory.getTrustManagers();
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw unreadable("truststore", access.trustStore(), e);
    }
  }

  private static KeyStore certificates(Path file, String password)
      throws IOException, GeneralSecurityException {
    byte[] bytes = Files.readAllBytes(file);
    if (!new String(bytes, ISO_8859_1).contains("-----BEGIN CERTIFICATE-----")) {
      return KeyStore.getInstance(
          file.toFile(), password.isEmpty() ? null : password.toCharArray());
    }
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    for (Certificate each : factory.generateCertificates(new ByteArrayInputStream(bytes))) {
      store.setCertificateEntry("certificate-" + store.size(), each);
    }
    return store;
  }

  private static UnavailableException unreadable(String option, String file, Exception cause) {
    return new UnavailableException(
        "cannot read the schema registry's " + option + " " + file + ": " + cause, cause);
  }
}
