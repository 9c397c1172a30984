package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.GivenConnections;
import io.tidewater.jobs.pipeline.InferredShape;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.ProtobufSettings;
import io.tidewater.jobs.pipeline.SharedSettings;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.jobs.pipeline.yaml.connections.HashSecret;
import io.tidewater.jobs.pipeline.yaml.connections.PassedProperties;
import io.tidewater.jobs.pipeline.yaml.connections.ReferredConnections;
import io.tidewater.jobs.pipeline.yaml.connections.RegistryNeed;
import io.tidewater.jobs.pipeline.yaml.connections.RegistryReader;
import io.tidewater.jobs.pipeline.yaml.protobuf.ProtoFolder;
import io.tidewater.jobs.pipeline.yaml.protobuf.ProtobufOptions;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Problems;
import io.tidewater.jobs.pipeline.yaml.values.SavedValue.SavedMap;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.avro.RegistryAccess;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a file with many tables in two parts: what the tables share, and then each table. */
public final class ManyTablesReader {
  /** Only advice depends on the secret itself, and the whole file's advice has that. */
  private static final String ANY_SECRET = "set";

  private final Options top;
  private final Destination destination;
  private final String secret;
  private final ProtoFolder protoFiles;

  /** For the top level of the file. */
  public ManyTablesReader(Options top, PipelineText text) {
    this.top = top;
    this.destination = text.destination();
    this.protoFiles = new ProtoFolder(text.name());
    this.secret = new PipelineReader(top).secret(text.environment());
  }

  /** The topics that these options list. */
  public static List<String> topics(Options options) {
    return new SourceReader(options).topics();
  }

  /** The topics of an entry. */
  public static List<String> topics(Value list) {
    if (list.isBlank()) {
      list.reject("is empty", "remove it to take all of the source's topics");
      return List.of();
    }
    return SourceReader.topicsIn(list);
  }

  /**
   * The settings of the whole pipeline, as if no table were derived.
   *
   * @param topics all that the file names
   * @param tables the options of each entry, over the defaults
   */
  public SharedSettings shared(List<String> topics, List<Options> tables) {
    PipelineReader reader = new PipelineReader(top);
    SourceReader kafka = new SourceReader(top);
    RegistryNeed need = RegistryNeed.NONE;
    for (Options table : tables) {
      need = need.or(RegistryNeed.of(table, new SourceReader(table).format()));
      var unused = new ProtobufOptions(table, new SourceReader(table).format()).read(protoFiles);
      if (table.isExcused(Option.FORMAT)) {
        top.excuse(Option.FORMAT);
      }
    }
    RegistryAccess registry = RegistryReader.read(top, need);
    // Where to start and how to decode are each table's own, and nothing below asks for them.
    var source =
        new Pipeline.Source(
            topics,
            kafka.brokers(),
            new Pipeline.Start(Pipeline.Start.Kind.EARLIEST, null),
            PassedProperties.kafka(top),
            Pipeline.Format.JSON,
            registry,
            ProtobufSettings.NONE);
    String name = reader.name();
    String deadLetterTopic = kafka.deadLetterTopic(name, source);
    Duration checkpointInterval = reader.checkpointInterval();
    return new SharedSettings(
        name,
        source.brokers(),
        connections(source, tables),
        registry != null && destination == Destination.CLUSTER
            ? RegistryAccess.at(registry.url())
            : registry,
        protoFiles.all(),
        reader.flink(destination, checkpointInterval),
        checkpointInterval,
        reader.maintenance(checkpointInterval),
        deadLetterTopic,
        new LateReader(top, source, deadLetterTopic).topic(name),
        false);
  }

  /** One table's pipeline, which is only fit for use if no mistake was reported. */
  public Pipeline table(SavedMap table, Problems problems, SharedSettings shared) {
    return read(optionsOf(table, problems), shared, secret, null);
  }

  /**
   * The same for a file that has been checked, with the columns and the key of the input once they
   * are known.
   */
  static Pipeline checkedTable(
      SavedMap table, Problems problems, SharedSettings shared, @Nullable InferredShape inferred) {
    return read(optionsOf(table, problems), shared, ANY_SECRET, inferred);
  }

  private static Options optionsOf(SavedMap table, Problems problems) {
    return new Options(table.restore("", problems), problems);
  }

  private static Pipeline read(
      Options options, SharedSettings shared, String secret, @Nullable InferredShape inferred) {
    SourceReader kafka = new SourceReader(options);
    Pipeline.Format format = kafka.format();
    // A pattern may have matched no topic yet.
    options.excuse(Option.TOPICS);
    List<String> topics = kafka.topics();
    Connections connections = shared.connections();
    var source =
        new Pipeline.Source(
            topics,
            shared.brokers(),
            StartReader.read(options, topics),
            connections instanceof GivenConnections given ? given.kafka() : Map.of(),
            format,
            RegistryNeed.of(options, format) == RegistryNeed.NONE ? null : shared.registry(),
            new ProtobufOptions(options, format).read((file, at) -> shared.protoFiles().get(file)));
    Target target = new TargetReader(options, format).read(secret, connections, inferred);
    PipelineReader reader = new PipelineReader(options);
    return new Pipeline(
        shared.name(),
        source,
        target,
        reader.eventTime(target.kind()),
        new LateReader(options, source, shared.deadLetterTopic()).read(shared.name(), target),
        shared.deadLetterTopic(),
        reader.maxDeadShare(),
        connections,
        shared.checkpointInterval(),
        shared.flink(),
        shared.maintenance());
  }

  private Connections connections(Pipeline.Source source, List<Options> tables) {
    Connections connections = new ConnectionsReader(top, destination).read(source, secret);
    if (connections instanceof ReferredConnections referred
        && tables.stream().anyMatch(table -> !table.items(Option.TOKENIZE).isEmpty())) {
      return new ReferredConnections(
          referred.ofCatalog(),
          referred.ofKafka(),
          referred.ofRegistry(),
          HashSecret.checkOf(secret));
    }
    return connections;
  }
}
