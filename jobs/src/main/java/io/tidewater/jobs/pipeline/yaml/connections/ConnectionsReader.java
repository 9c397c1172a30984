package io.tidewater.jobs.pipeline.yaml.connections;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.GivenConnections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.connections.PassedProperties.Property;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.SecretNames;
import io.tidewater.jobs.pipeline.yaml.values.Template;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.LinkedHashMap;
import java.util.Map;

/** Gathers what may hold a secret, and keeps secrets out of the places that others can read. */
public record ConnectionsReader(Options options, Destination destination) {
  /** Where the job will run. */
  public enum Destination {
    THIS_PROCESS,
    CLUSTER
  }

  public Connections read(Pipeline.Source source, String secret) {
    Map<String, Property> catalog = PassedProperties.flatten(options, Option.CATALOG);
    if (destination == Destination.THIS_PROCESS) {
      return new GivenConnections(
          PassedProperties.texts(catalog), source.properties(), source.registry(), secret);
    }
    if (catalog.isEmpty()) {
      options
          .implied(Option.CATALOG, "")
          .reject(
              "is missing or empty, and a cluster has no local catalog", Option.CATALOG.example());
    }
    refuseRelativePaths(catalog);
    PassedProperties.flatten(options, Option.FLINK)
        .forEach(
            (name, property) -> {
              if (SecretNames.holdsSecret(name, property.text())) {
                property
                    .at()
                    .reject(
                        "would be stored with the job",
                        "give it to the cluster's own processes instead");
              }
            });
    return new ReferredConnections(
        references(catalog),
        references(PassedProperties.flatten(options, Option.SOURCE_PROPERTIES)),
        source.registry() == null ? Map.of() : references(registrySettings()),
        options.items(Option.TOKENIZE).isEmpty() ? "" : HashSecret.checkOf(secret));
  }

  /**
   * Each process would have a catalog of its own. Another catalog's warehouse may be a mere name.
   */
  private static void refuseRelativePaths(Map<String, Property> catalog) {
    Property type = catalog.get("type");
    boolean warehouseIsPath = type != null && type.text().matches("(?i)hadoop|jdbc");
    catalog.forEach(
        (name, property) -> {
          if ((name.equals("uri") && property.text().matches("(?s)jdbc:sqlite:(file:)?+[^/].*"))
              || (name.equals("warehouse")
                  && warehouseIsPath
                  && !property.text().matches("(?s)(\\w[\\w+.-]*:)?/.*"))) {
            property
                .at()
                .reject(
                    "is a relative path, and a cluster's processes have their own working directories",
                    "write the whole path");
          }
        });
  }

  private Map<String, Property> registrySettings() {
    Value block = options.stated(Option.SCHEMA_REGISTRY).orElseThrow();
    Map<String, Property> settings = new LinkedHashMap<>();
    (block.content() instanceof Value.Entries map ? map.entries() : Map.of("url", block))
        .forEach(
            (name, value) -> {
              if (value.content() instanceof Value.Text scalar) {
                settings.put(name, new Property(value, scalar.text()));
              }
            });
    return settings;
  }

  /** What is known to be harmless is filled in, so that only the submitter needs its variables. */
  private static Map<String, Template> references(Map<String, Property> properties) {
    Map<String, Template> references = new LinkedHashMap<>();
    properties.forEach(
        (name, property) -> {
          Template template = ((Value.Text) property.at().content()).template();
          if (WrittenSecrets.isIn(name, template)) {
            property
                .at()
                .reject(
                    "has a secret written in the file, which would be stored with the job",
                    "write ${NAME} or ${file:PATH} in the secret's place, and give that to the client, the JobManager and every TaskManager");
          }
          references.put(
              name,
              SecretNames.isHarmless(name, property.text())
                  ? Template.literal(property.text())
                  : template.withAbsolutePaths());
        });
    return references;
  }
}
