package io.tidewater.jobs.pipeline;

import io.tidewater.operators.avro.RegistryAccess;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All of a pipeline that may hold a secret. Operators keep this, and ask it each time that they
 * connect.
 */
public interface Connections extends Serializable {
  /** Iceberg catalog properties; empty for the local catalog. */
  Map<String, String> catalog();

  /** The properties of every Kafka client. */
  Map<String, String> kafka();

  /** Null unless values or keys are Avro. */
  @Nullable RegistryAccess registry();

  /** The key of tokens and of erased subjects' hashes; empty if there is none. */
  String secret();

  /** The same with this catalog, and holding the secrets themselves. */
  default Connections withCatalog(Map<String, String> properties) {
    return new GivenConnections(properties, kafka(), registry(), secret());
  }
}
