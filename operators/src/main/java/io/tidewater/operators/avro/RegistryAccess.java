package io.tidewater.operators.avro;

import io.tidewater.operators.format.internal.registry.RegistrySettings;
import java.io.Serializable;

/**
 * How to reach a schema registry.
 *
 * @param url its base, without credentials
 * @param username for basic authentication; empty for none
 * @param trustStore the path of a PEM, PKCS12 or JKS file with the certificates to trust; empty for
 *     the JVM's
 * @param keyStore the path of a PKCS12 or JKS file with the client's certificate; empty for none
 */
public record RegistryAccess(
    String url,
    String username,
    String password,
    String trustStore,
    String trustStorePassword,
    String keyStore,
    String keyStorePassword,
    BearerAccess bearer)
    implements RegistrySettings, Serializable {
  /** A registry that takes no token. */
  public RegistryAccess(
      String url,
      String username,
      String password,
      String trustStore,
      String trustStorePassword,
      String keyStore,
      String keyStorePassword) {
    this(
        url,
        username,
        password,
        trustStore,
        trustStorePassword,
        keyStore,
        keyStorePassword,
        BearerAccess.NONE);
  }

  /** The same registry, reached with a token. */
  public RegistryAccess with(BearerAccess token) {
    return new RegistryAccess(
        url, username, password, trustStore, trustStorePassword, keyStore, keyStorePassword, token);
  }

  /** A registry that asks for no credentials. */
  public static RegistryAccess at(String url) {
    return new RegistryAccess(url, "", "", "", "", "", "");
  }

  @Override
  public String toString() {
    return url;
  }
}
