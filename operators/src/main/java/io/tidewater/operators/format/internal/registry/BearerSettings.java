package io.tidewater.operators.format.internal.registry;

/** What the client needs to show a registry a token. An empty value means that it is not set. */
public interface BearerSettings {
  String token();

  String tokenUrl();

  String clientId();

  String clientSecret();

  String scope();

  String logicalCluster();

  String identityPool();
}
