package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.InferredShape;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.pipeline.TargetKind;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.jobs.pipeline.yaml.connections.HashSecret;
import io.tidewater.jobs.pipeline.yaml.connections.PassedProperties;
import io.tidewater.jobs.pipeline.yaml.protobuf.ProtoFiles;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Quantities;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.rollup.Windows;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.configuration.CheckpointingOptions;
import org.jspecify.annotations.Nullable;

/** Puts a pipeline together from its options. */
final class PipelineReader {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-][A-Za-z0-9._-]{0,199}");

  private static final Duration LEAST_DEFAULT_DRIFT = Duration.ofMinutes(10);
  private static final long FLINK_LEAST_CHECKPOINT_MILLISECONDS = 10;
  private static final int CHECKPOINTS_PER_ROUND = 10;
  private static final long LEAST_DEFAULT_ROUND_MILLISECONDS = 2_000;
  private static final long MOST_DEFAULT_ROUND_MILLISECONDS = 60_000;
  private static final Duration LEAST_ORPHAN_AGE = Duration.ofHours(1);

  private final Options options;

  PipelineReader(Options options) {
    this.options = options;
  }

  /**
   * The pipeline, which is only fit for use if no mistake was reported.
   *
   * @param inferred the columns of the input's schema, once they are known
   */
  static Pipeline read(
      Options options,
      Map<String, String> environment,
      Destination destination,
      ProtoFiles files,
      @Nullable InferredShape inferred) {
    return new PipelineReader(options).read(environment, destination, files, inferred);
  }

  private Pipeline read(
      Map<String, String> environment,
      Destination destination,
      ProtoFiles files,
      @Nullable InferredShape inferred) {
    String secret = secret(environment);
    String name = name();
    SourceReader kafka = new SourceReader(options);
    Pipeline.Source source = kafka.read(files);
    Connections connections = new ConnectionsReader(options, destination).read(source, secret);
    Target target = new TargetReader(options, source.format()).read(secret, connections, inferred);
    String deadLetterTopic = kafka.deadLetterTopic(name, source);
    Duration checkpointInterval = checkpointInterval();
    return new Pipeline(
        name,
        source,
        target,
        eventTime(target.kind()),
        new LateReader(options, source, deadLetterTopic).read(name, target),
        deadLetterTopic,
        maxDeadShare(),
        connections,
        checkpointInterval,
        flink(destination, checkpointInterval),
        maintenance(checkpointInterval));
  }

  double maxDeadShare() {
    return options.get(Option.MAX_DEAD_SHARE).flatMap(Quantities::share).orElse(1.0);
  }

  Duration checkpointInterval() {
    return duration(Option.CHECKPOINT_INTERVAL, FLINK_LEAST_CHECKPOINT_MILLISECONDS);
  }

  String secret(Map<String, String> environment) {
    try {
      return HashSecret.in(environment);
    } catch (IllegalStateException e) {
      options
          .implied(Option.PRIVACY, "")
          .problems()
          .add(
              0,
              String.valueOf(e.getMessage()),
              "set either "
                  + HashSecret.VARIABLE
                  + ", or "
                  + HashSecret.FILE_VARIABLE
                  + " to a file that holds it");
      return "";
    }
  }

  /** An interval that the file states beats the cluster's, and its default does not. */
  Map<String, String> flink(Destination destination, Duration checkpointInterval) {
    Map<String, String> flink = new LinkedHashMap<>(PassedProperties.flink(options));
    if (destination == Destination.CLUSTER
        && options.stated(Option.CHECKPOINT_INTERVAL).isPresent()) {
      flink.putIfAbsent(
          CheckpointingOptions.CHECKPOINTING_INTERVAL.key(), checkpointInterval.toMillis() + "ms");
    }
    return Collections.unmodifiableMap(flink);
  }

  String name() {
    Optional<Value> value = options.requireFilled(Option.NAME);
    Optional<String> name = value.flatMap(found -> found.text(Option.NAME.example()));
    if (name.isPresent() && !NAME.matcher(name.get()).matches()) {
      value
          .orElseThrow()
          .rejectText(
              "cannot name a directory and a consumer group",
              "use up to 200 of the letters a-z and A-Z, digits, '_', '-' and '.', with no dot"
                  + " first");
    }
    return name.orElse("");
  }

  Pipeline.EventTime eventTime(TargetKind kind) {
    return new Pipeline.EventTime(
        duration(Option.OUT_OF_ORDERNESS, 0),
        duration(Option.IDLE_AFTER, 1),
        duration(Option.MAX_FUTURE, 0),
        options
            .choice(Option.FOLLOW_CLOCK, List.of("true", "false"))
            .map(Boolean::parseBoolean)
            .orElse(false),
        options
            .stated(Option.MAX_DRIFT)
            .flatMap(value -> Quantities.duration(value, 1))
            .or(() -> defaultDrift(kind))
            .orElse(null));
  }

  /** Only open windows grow when one partition is read far ahead of another. */
  private static Optional<Duration> defaultDrift(TargetKind kind) {
    return kind.match(
        ingest -> Optional.empty(),
        upsert -> Optional.empty(),
        rollup -> Optional.of(defaultDrift(rollup.spec().windows())),
        history -> Optional.empty());
  }

  private static Duration defaultDrift(Windows windows) {
    Duration span =
        windows instanceof Windows.Fixed fixed ? fixed.size() : ((Windows.Sessions) windows).gap();
    return span.compareTo(LEAST_DEFAULT_DRIFT) > 0 ? span : LEAST_DEFAULT_DRIFT;
  }

  Pipeline.Maintenance maintenance(Duration checkpointInterval) {
    long usual =
        Math.max(
            LEAST_DEFAULT_ROUND_MILLISECONDS,
            Math.min(
                MOST_DEFAULT_ROUND_MILLISECONDS,
                CHECKPOINTS_PER_ROUND * checkpointInterval.toMillis()));
    Optional<Value> stated = options.get(Option.ORPHAN_AGE);
    Duration orphanAge =
        stated.flatMap(value -> Quantities.duration(value, 0)).orElse(LEAST_ORPHAN_AGE);
    if (orphanAge.compareTo(LEAST_ORPHAN_AGE) < 0) {
      stated
          .orElseThrow()
          .rejectText(
              "could take a file that is still being written for an orphan", "use 1h or more");
    }
    return new Pipeline.Maintenance(
        options
            .stated(Option.MAINTENANCE_INTERVAL)
            .flatMap(value -> Quantities.duration(value, 1))
            .orElse(Duration.ofMillis(usual)),
        orphanAge);
  }

  private Duration duration(Option option, long leastMilliseconds) {
    return options
        .get(option)
        .flatMap(value -> Quantities.duration(value, leastMilliseconds))
        .orElse(Duration.ZERO);
  }
}
