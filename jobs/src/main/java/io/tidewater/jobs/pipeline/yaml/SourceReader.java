package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.connections.PassedProperties;
import io.tidewater.jobs.pipeline.yaml.connections.RegistryReader;
import io.tidewater.jobs.pipeline.yaml.protobuf.ProtoFiles;
import io.tidewater.jobs.pipeline.yaml.protobuf.ProtobufOptions;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the options that concern Kafka. */
record SourceReader(Options options) {
  private static final Pattern TOPIC = Pattern.compile("(?!\\.{1,2}$)[A-Za-z0-9._-]{1,249}");
  private static final Pattern BROKER = Pattern.compile("\\S+:\\d{1,5}");

  Pipeline.Source read(ProtoFiles files) {
    Pipeline.Format format = format();
    List<String> topics = topics();
    return new Pipeline.Source(
        topics,
        brokers(),
        StartReader.read(options, topics),
        PassedProperties.kafka(options),
        format,
        RegistryReader.read(options, format),
        new ProtobufOptions(options, format).read(files));
  }

  String deadLetterTopic(String pipelineName, Pipeline.Source source) {
    Optional<Value> stated = options.stated(Option.DEAD_LETTER_TOPIC);
    String topic =
        stated.isPresent()
            ? topic(stated.get(), Option.DEAD_LETTER_TOPIC).orElse("")
            : pipelineName + ".dead";
    if (source.topics().contains(topic)) {
      stated
          .orElseGet(() -> options.implied(Option.DEAD_LETTER_TOPIC, topic))
          .reject(
              (stated.isPresent() ? "" : "defaults to <name>.dead, which ")
                  + "is also a source topic, so dead letters would be read again forever",
              "give dead letters a topic of their own");
    }
    return topic;
  }

  Pipeline.Format format() {
    Optional<Pipeline.Format> format = options.choice(Option.FORMAT, Pipeline.Format.class);
    if (format.isEmpty()) {
      // What these need depends on the format that was meant.
      List.of(Option.FORMAT, Option.COLUMNS, Option.EVENT_TIME).forEach(options::excuse);
    }
    // The stand-in takes every option.
    return format.orElse(Pipeline.Format.DEBEZIUM_JSON);
  }

  List<String> topics() {
    return options.requireFilled(Option.TOPICS).map(SourceReader::topicsIn).orElse(List.of());
  }

  static List<String> topicsIn(Value list) {
    Set<String> topics = new LinkedHashSet<>();
    for (Value item : list.items()) {
      Optional<String> topic = topic(item, Option.TOPICS);
      if (topic.isPresent() && !topics.add(topic.get())) {
        item.rejectText("is named twice", "remove one");
      }
    }
    return List.copyOf(topics);
  }

  static Optional<String> topic(Value value, Option option) {
    Optional<String> topic = value.text(option.example());
    if (topic.isPresent() && !TOPIC.matcher(topic.get()).matches()) {
      value.rejectText(
          "is not a legal Kafka topic name",
          topic.get().contains(",")
              ? "write several topics as a list: [a, b]"
              : "use up to 249 of the letters a-z and A-Z, digits, '.', '_' and '-'");
      return Optional.empty();
    }
    return topic;
  }

  String brokers() {
    List<String> brokers = new ArrayList<>();
    for (Value item : options.items(Option.BROKERS)) {
      List<String> addresses =
          item.text(Option.BROKERS.example()).stream()
              .flatMap(text -> Stream.of(text.split(",", -1)))
              .map(String::strip)
              .filter(address -> !address.isEmpty())
              .toList();
      if (!addresses.stream().allMatch(BROKER.asMatchPredicate())) {
        item.reject("has an address that is not host:port", Option.BROKERS.example());
      }
      brokers.addAll(addresses);
    }
    return String.join(",", brokers);
  }
}
