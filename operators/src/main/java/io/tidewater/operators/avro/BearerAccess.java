package io.tidewater.operators.avro;

import io.tidewater.operators.format.internal.registry.BearerSettings;
import java.io.Serializable;

/**
 * How to get the token that a schema registry asks for. A value that is not set is empty.
 *
 * @param token one that is given as it is
 * @param tokenUrl where an OAuth client gets tokens with its credentials
 * @param logicalCluster the registry's id in Confluent Cloud
 * @param identityPool the client's pool in Confluent Cloud
 */
public record BearerAccess(
    String token,
    String tokenUrl,
    String clientId,
    String clientSecret,
    String scope,
    String logicalCluster,
    String identityPool)
    implements BearerSettings, Serializable {
  /** For a registry that takes no token. */
  public static final BearerAccess NONE = ofToken("");

  /** A token that is given as it is. */
  public static BearerAccess ofToken(String token) {
    return new BearerAccess(token, "", "", "", "", "", "");
  }

  /** OAuth's client credentials. The scope may be empty. */
  public static BearerAccess ofClient(
      String tokenUrl, String clientId, String clientSecret, String scope) {
    return new BearerAccess("", tokenUrl, clientId, clientSecret, scope, "", "");
  }

  // The rest is secret.
  @Override
  public String toString() {
    return "BearerAccess[" + clientId + "]";
  }
}
