package io.tidewater.jobs.pipeline;

import io.tidewater.operators.avro.RegistryAccess;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds the secrets themselves, which suits a job that never leaves this process. */
public record GivenConnections(
    Map<String, String> catalog,
    Map<String, String> kafka,
    @Nullable RegistryAccess registry,
    String secret)
    implements Connections {
  @Override
  public String toString() {
    return "Connections";
  }
}
