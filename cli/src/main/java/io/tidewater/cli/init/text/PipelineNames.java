package io.tidewater.cli.init.text;

import java.util.List;

/**
 * Names for a pipeline, its topic and its table, made of characters that all of them allow.
 *
 * @param topic empty for one table of many, which has no pipeline or source of its own
 */
public record PipelineNames(String pipeline, String topic, String table) {
  private static final int MAX_LENGTH = 60;

  /** After a file, without its extensions. */
  public static PipelineNames ofFile(String fileName) {
    String name = clean(fileName.replaceFirst("\\..*", ""), "events");
    return new PipelineNames(name, name, "default." + name.replace('-', '_'));
  }

  /** After a database's table, with the topic that Debezium gives it by default. */
  public static PipelineNames ofTable(String server, String namespace, String table) {
    String name = clean(table, "changes");
    String space = clean(namespace, "default");
    return new PipelineNames(
        name,
        String.join(".", clean(server, "server"), space, name),
        (space + "." + name).replace('-', '_'));
  }

  /** For one table of many, whose records are about the subject. */
  public static PipelineNames ofEntry(String subject, String table) {
    return new PipelineNames(subject, "", table);
  }

  public boolean isEntry() {
    return topic.isEmpty();
  }

  public void writeName(YamlWriter yaml) {
    if (!isEntry()) {
      yaml.line(0, "name: " + YamlWriter.value(pipeline));
    }
  }

  /** Writes the {@code source} block, without its format. */
  public void writeSource(YamlWriter yaml) {
    if (isEntry()) {
      yaml.headingIfNeeded("source:");
    } else {
      writeSource("topics: " + YamlWriter.list(List.of(topic)), yaml);
    }
  }

  /** The same, with this line for its topics. */
  public static void writeSource(String topics, YamlWriter yaml) {
    yaml.gap();
    yaml.line(0, "source:");
    yaml.line(1, topics);
    yaml.line(1, "brokers: ${KAFKA_BROKERS:-}", "empty: the embedded broker");
  }

  public static String clean(String text, String otherwise) {
    String name = text.replaceAll("[^\\w-]+", "_").replaceAll("^[_-]+|[_-]+$", "");
    return name.isEmpty() ? otherwise : name.substring(0, Math.min(name.length(), MAX_LENGTH));
  }
}
