package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.sinks.catalog.Catalogs;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The same connections, with a catalog that all who open it in a process share. */
record SharedCatalogConnections(Connections own) implements Connections {
  @Override
  public Map<String, String> catalog() {
    Map<String, String> properties = new HashMap<>(own.catalog());
    properties.put(Catalogs.SHARED, "true");
    return properties;
  }

  @Override
  public Map<String, String> kafka() {
    return own.kafka();
  }

  @Override
  public @Nullable RegistryAccess registry() {
    return own.registry();
  }

  @Override
  public String secret() {
    return own.secret();
  }
}
