package io.tidewater.cli.commands;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.OpenTables;
import io.tidewater.cli.sample.SampleTopics;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.topic.FileProducer;
import io.tidewater.cli.topic.RecordInput;
import io.tidewater.cli.topic.RoutedFile;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.SourceEncoding;
import io.tidewater.jobs.pipeline.many.TableSet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that sends a file to the source topic, and the sending. */
final class ProduceOptions {
  private static final int MAX_PARTITIONS = 10_000;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description =
          "Line i goes to partition i mod N, and the topic grows to N if it has fewer."
              + " Default: as many as the topic has, or 1.")
  private @Nullable Integer partitions;

  @Option(
      names = "--envelope",
      description =
          "Each line is a JSON object with a value, and any key, headers, partition and topic.")
  private boolean envelope;

  @Option(
      names = "--topic",
      paramLabel = "TOPIC",
      description =
          "The source topic to send all records to. Default: the first, or with many tables, each record's own.")
  private @Nullable String topic;

  /** Whether the user gave any of these options. */
  boolean isAnyGiven() {
    return partitions != null || envelope || topic != null;
  }

  /** The records of a file, for this pipeline's source. */
  static RecordInput records(
      Path file, boolean envelope, Set<Pipeline.Format> formats, Invocation invocation) {
    requireEnvelopeForBytes(envelope, formats);
    return invocation.input(file, envelope);
  }

  private static void requireEnvelopeForBytes(boolean envelope, Set<Pipeline.Format> formats) {
    Optional<String> binary =
        formats.stream()
            .sorted()
            .flatMap(format -> binaryNameOf(format.encoding()).stream())
            .findFirst();
    if (!envelope && binary.isPresent()) {
      throw CommandException.badUsage(
          "The pipeline reads %s, which a line of text cannot hold. Use --envelope, with each record's bytes in value_base64 and key_base64."
              .formatted(binary.get()));
    }
  }

  /** Empty if its values are text. */
  private static Optional<String> binaryNameOf(SourceEncoding encoding) {
    return switch (encoding) {
      case JSON, CONNECT_JSON -> Optional.empty();
      case JSON_SCHEMA -> Optional.of("JSON that follows the id of a schema");
      case AVRO -> Optional.of("Avro");
      case PROTOBUF -> Optional.of("Protobuf");
    };
  }

  /** Checks the file, leases the broker for that term, and sends the file. */
  void send(Path file, LocalPipeline open, LeaseTerm term, Invocation invocation)
      throws IOException, InterruptedException {
    if (partitions != null && (partitions < 1 || partitions > MAX_PARTITIONS)) {
      throw CommandException.badUsage(
          "--partitions must be from 1 to %s, not %s.".formatted(MAX_PARTITIONS, partitions));
    }

    RoutedFile.Routing routing =
        topic == null && open instanceof OpenTables tables
            ? asPreviewed(tables.set())
            : RoutedFile.Routing.to(onlyTopic(open));
    try (var input = new RoutedFile(invocation.input(file, envelope), routing, invocation.home())) {
      input.topics().forEach(each -> requireEnvelopeForBytes(envelope, open.formatsOf(each)));
      Map<String, Long> sent =
          FileProducer.send(input, open.connections().brokerFor(term), partitions);
      sent.forEach(
          (target, count) ->
              invocation
                  .terminal()
                  .note(
                      "Sent %s record%s to topic %s."
                          .formatted(count, count == 1 ? "" : "s", target)));
      if (sent.isEmpty()) {
        invocation.terminal().note("Sent 0 records.");
      }
    }
  }

  /** Each record goes to the topic that {@code check --sample} takes it to be from. */
  private static RoutedFile.Routing asPreviewed(TableSet set) {
    return new RoutedFile.Routing(
        () -> new SampleTopics(set, null)::require,
        set::reads,
        set.listedTopics().stream().findFirst());
  }

  private String onlyTopic(LocalPipeline open) {
    List<String> sources = open.listedTopics();
    String target = topic == null ? sources.get(0) : topic;
    if (open.formatsOf(target).isEmpty()) {
      throw CommandException.badUsage(
          sources.isEmpty()
              ? "--topic %s does not match source.topic-pattern, or no entry takes it."
                  .formatted(target)
              : "--topic %s is not one of the source topics: %s."
                  .formatted(target, String.join(", ", sources)));
    }
    requireEnvelopeForBytes(envelope, open.formatsOf(target));
    return target;
  }
}
