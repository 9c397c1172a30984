package io.tidewater.operators.format.internal.registry;

/** What the client needs to reach a schema registry. An empty value means that it is not set. */
public interface RegistrySettings {
  String url();

  String username();

  String password();

  String trustStore();

  String trustStorePassword();

  String keyStore();

  String keyStorePassword();

  BearerSettings bearer();
}
