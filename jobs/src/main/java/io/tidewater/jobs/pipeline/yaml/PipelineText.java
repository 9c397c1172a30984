package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.jobs.pipeline.yaml.values.FileText;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Problems;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.jobs.pipeline.yaml.values.ValueTree;
import io.tidewater.jobs.pipeline.yaml.values.YamlSyntax;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The text of a pipeline file, with all else that reading it takes.
 *
 * @param name the path of the file, from which those in it start
 * @param environment the values of the variables that the file may use, and of {@code
 *     TIDEWATER_SECRET}
 */
public record PipelineText(
    String name, String text, Map<String, String> environment, Destination destination) {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{[^{}]*+}");

  /** Throws an {@link InvalidPipelineException} if the file is no text. */
  public static PipelineText load(
      Path file, Map<String, String> environment, Destination destination) {
    String text = FileText.read(file, new Problems(file.toString(), ""));
    return new PipelineText(file.toString(), text, Map.copyOf(environment), destination);
  }

  /** The option that makes this a file with many tables, if there is one. */
  public static Optional<Value> signOfManyTables(Options options) {
    return options
        .stated(Option.TABLES)
        .or(() -> options.stated(Option.TOPIC_PATTERN))
        .or(
            () ->
                options
                    .stated(Option.TABLE_NAME)
                    .filter(
                        name ->
                            name.content() instanceof Value.Text scalar
                                && PLACEHOLDER.matcher(scalar.text()).find()));
  }

  /** The file's values, which report to these problems. */
  public Value parse(Problems problems) {
    return new ValueTree(environment, problems).of(YamlSyntax.compose(text, problems));
  }

  // The text and the environment may hold secrets.
  @Override
  public String toString() {
    return name;
  }
}
