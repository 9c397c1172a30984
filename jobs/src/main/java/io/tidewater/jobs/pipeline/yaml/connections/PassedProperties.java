package io.tidewater.jobs.pipeline.yaml.connections;

import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.SecretNames;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.TableProperties;

/** Reads the properties that go to Kafka, Flink and Iceberg. No message shows their values. */
public final class PassedProperties {
  private static final Set<String> KAFKA_CONTROLLED =
      Set.of(
          "auto.offset.reset",
          "enable.auto.commit",
          "key.deserializer",
          "value.deserializer",
          "key.serializer",
          "value.serializer",
          "transactional.id");
  // Each has one value under which checkpoints stay aligned, exactly-once and periodic.
  private static final Map<String, String> FLINK_FIXED =
      Map.of(
          "execution.checkpointing.unaligned", "false",
          "execution.checkpointing.unaligned.enabled", "false",
          "execution.checkpointing.unaligned.forced", "false",
          "execution.checkpointing.mode", "EXACTLY_ONCE",
          "execution.runtime-mode", "STREAMING");

  private PassedProperties() {}

  record Property(Value at, String text) {}

  public static Map<String, String> kafka(Options options) {
    Map<String, Property> properties = flatten(options, Option.SOURCE_PROPERTIES);
    properties.forEach(
        (name, property) -> {
          Value at = property.at();
          if (name.equals("bootstrap.servers")) {
            at.reject("may not be set here", "use source.brokers");
          } else if (KAFKA_CONTROLLED.contains(name)) {
            at.reject("may not be set, as Tidewater must control it", "remove it");
          } else if (name.equals("isolation.level") && !property.text().equals("read_committed")) {
            at.reject(
                "must be read_committed, or aborted records would reach the table", "remove it");
          }
        });
    return texts(properties);
  }

  public static Map<String, String> flink(Options options) {
    Map<String, Property> properties = flatten(options, Option.FLINK);
    properties.forEach(
        (name, property) -> {
          String fixed = FLINK_FIXED.get(name);
          if (fixed != null && !fixed.equalsIgnoreCase(property.text().strip())) {
            property
                .at()
                .reject(
                    "must be "
                        + fixed
                        + ": Tidewater streams with aligned, exactly-once checkpoints",
                    "remove it");
          }
        });
    return texts(properties);
  }

  public static Map<String, String> table(Options options) {
    Map<String, Property> properties = flatten(options, Option.TABLE_PROPERTIES);
    properties.forEach(
        (name, property) -> {
          if (name.equals(TableProperties.FORMAT_VERSION)) {
            property.at().reject("may not be set here", "use table.format-version");
          } else if (name.startsWith("tidewater.")) {
            property.at().reject("may not be set: tidewater.* is Tidewater's own", "remove it");
          } else if (TableProperties.RESERVED_PROPERTIES.contains(name)) {
            property.at().reject("may not be set: Iceberg reserves it", "remove it");
          } else if (SecretNames.holdsSecret(name, property.text()) && !name.contains(".column.")) {
            property
                .at()
                .reject(
                    "would be stored in the table, for all its readers to see",
                    "put credentials under catalog");
          }
        });
    return texts(properties);
  }

  static Map<String, Property> flatten(Options options, Option option) {
    Map<String, Property> properties = new LinkedHashMap<>();
    options
        .stated(option)
        .filter(value -> !value.isBlank())
        .flatMap(value -> value.entries(option.example()))
        .ifPresent(entries -> flatten(option, "", entries, properties));
    return properties;
  }

  private static void flatten(
      Option option, String prefix, Map<String, Value> entries, Map<String, Property> into) {
    entries.forEach(
        (key, value) -> {
          if (value.content() instanceof Value.Entries nested) {
            flatten(option, prefix + key + ".", nested.entries(), into);
          } else if (value.content() == Value.Nothing.EMPTY) {
            // The name is left out: it may be the rest of a secret that YAML cut at a comma.
            value
                .problems()
                .add(
                    value.line(),
                    "a property under " + option.path() + " has no value",
                    "write name: value, quote a value with , # or &, and write \"\" for none");
          } else {
            String text = value.text("write it as one text, in quotes").orElse(null);
            if (text != null && into.put(prefix + key, new Property(value, text)) != null) {
              value.reject("is given twice", "keep one of the two");
            }
          }
        });
  }

  static Map<String, String> texts(Map<String, Property> properties) {
    Map<String, String> texts = new LinkedHashMap<>();
    properties.forEach((name, property) -> texts.put(name, property.text()));
    return Collections.unmodifiableMap(texts);
  }
}
