package io.tidewater.jobs.pipeline.yaml.connections;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Template;
import io.tidewater.jobs.unload.ClassLoaderWatch;
import io.tidewater.operators.avro.RegistryAccess;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/**
 * Holds only the names of the variables and files that have the secrets. Each process reads its
 * own.
 *
 * @param tokenCheck tells the secret that the job's tokens must be made with; empty if it makes
 *     none
 */
public record ReferredConnections(
    Map<String, Template> ofCatalog,
    Map<String, Template> ofKafka,
    Map<String, Template> ofRegistry,
    String tokenCheck)
    implements Connections {
  @Override
  public Map<String, String> catalog() {
    // Every process of a cluster asks for these before it loads Iceberg's and Hadoop's clients.
    ClassLoaderWatch.start();
    return fillIn(Option.CATALOG, ofCatalog);
  }

  @Override
  public Map<String, String> kafka() {
    return fillIn(Option.SOURCE_PROPERTIES, ofKafka);
  }

  @Override
  public @Nullable RegistryAccess registry() {
    return ofRegistry.isEmpty()
        ? null
        : RegistryReader.read(fillIn(Option.SCHEMA_REGISTRY, ofRegistry));
  }

  @Override
  public String secret() {
    String secret;
    try {
      secret = HashSecret.in(System.getenv());
    } catch (IllegalStateException e) {
      throw missing(HashSecret.FILE_VARIABLE, e);
    }
    if (!tokenCheck.isEmpty() && !tokenCheck.equals(HashSecret.checkOf(secret))) {
      throw missing(
          "privacy.tokenize",
          new Template.Unset(
              HashSecret.VARIABLE
                  + (secret.isEmpty()
                      ? " is not set"
                      : " is not the one that the job was submitted with")));
    }
    return secret;
  }

  private static Map<String, String> fillIn(Option option, Map<String, Template> templates) {
    Map<String, String> properties = new LinkedHashMap<>();
    templates.forEach(
        (name, template) -> {
          try {
            properties.put(name, template.fillIn(System.getenv()));
          } catch (IllegalStateException e) {
            throw missing(option.path() + "." + name, e);
          }
        });
    return properties;
  }

  private static RuntimeException missing(String user, IllegalStateException fault) {
    var explained =
        new IllegalStateException(
            "In this Flink process %s, and %s needs it. Secrets are not sent with the job: give them to every JobManager and TaskManager."
                .formatted(fault.getMessage(), user));
    return fault instanceof Template.Unset ? new SuppressRestartsException(explained) : explained;
  }
}
