package io.tidewater.cli.init;

import io.tidewater.cli.init.fields.SampleNode;
import io.tidewater.cli.init.records.ChangeTools;
import io.tidewater.cli.init.records.Sample;
import io.tidewater.cli.init.text.YamlWriter;
import io.tidewater.cli.topic.ChangeOrigin;
import io.tidewater.cli.topic.InputRecord;
import io.tidewater.operators.decode.ChangeLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The records of a sample that one table is to take.
 *
 * @param topic empty if the sample does not say
 * @param field tells them from the topic's other records; empty if they are all of it
 * @param text of that field
 */
record SamplePart(String topic, List<String> field, String text, Sample sample) {
  static final Pattern TOPIC = Pattern.compile("\\w[\\w.-]{0,248}");

  /** Splits it by topic, and each topic by the database's table or by the kind of event. */
  static List<SamplePart> of(Sample whole, String subject) {
    boolean hasChanges = ChangeDraft.fits(whole);
    Map<String, Sample> topics = whole.split(record -> topicOf(record, hasChanges));
    List<SamplePart> parts = new ArrayList<>();
    (topics.isEmpty() ? Map.of("", whole.copy()) : topics)
        .forEach(
            (topic, sample) -> {
              if (!isOfConnector(topic, sample, topics)) {
                parts.addAll(ofTopic(topic, sample, subject));
              }
            });
    return parts;
  }

  private static Optional<String> topicOf(InputRecord record, boolean mayBeChange) {
    return Optional.ofNullable(record.topic())
        .or(() -> mayBeChange ? ChangeOrigin.of(record).map(ChangeOrigin::topic) : Optional.empty())
        .filter(TOPIC.asMatchPredicate());
  }

  /** Debezium's heartbeats, schema changes and transaction markers have topics of their own. */
  private static boolean isOfConnector(String topic, Sample sample, Map<String, Sample> topics) {
    String below = topic.replaceFirst("\\.transaction$", "") + ".";
    return topic.matches("__.*|_schemas|_confluent.*")
        || (!ChangeDraft.fits(sample)
            && topics.entrySet().stream()
                .anyMatch(
                    other ->
                        other.getKey().startsWith(below) && ChangeDraft.fits(other.getValue())));
  }

  private static List<SamplePart> ofTopic(String topic, Sample sample, String subject) {
    List<String> field = List.of();
    Map<String, Sample> parts = Map.of();
    ChangeLog.Tool tool = ChangeTools.of(sample).orElse(null);
    if (tool != null) {
      List<String> path = ChangeTools.tableField(sample, tool);
      field = path;
      parts =
          sample.split(
              record ->
                  tool == ChangeLog.Tool.DEBEZIUM
                      ? ChangeOrigin.of(record).map(ChangeOrigin::table)
                      : textAt(path, record));
    } else {
      KindField kind = KindField.in(sample, subject).orElse(null);
      if (kind != null) {
        field = kind.path();
        parts = sample.split(kind::textIn);
      }
    }
    List<SamplePart> found = new ArrayList<>();
    for (Map.Entry<String, Sample> part : parts.entrySet()) {
      found.add(new SamplePart(topic, field, part.getKey(), part.getValue()));
    }
    return found.size() > 1 ? found : List.of(new SamplePart(topic, List.of(), "", sample));
  }

  private static Optional<String> textAt(List<String> path, InputRecord record) {
    return Optional.ofNullable(record.value())
        .flatMap(Sample::tryToRead)
        .map(
            fields ->
                fields.at(path) instanceof SampleNode.Scalar name && !name.text().isEmpty()
                    ? name.text()
                    : null);
  }

  /** The value of {@code when}. */
  String condition() {
    return "{field: %s, equals: %s}"
        .formatted(
            field.stream().allMatch(name -> name.matches("\\w+"))
                ? YamlWriter.value(String.join(".", field))
                : YamlWriter.list(field),
            YamlWriter.value(text));
  }
}
