package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Pipeline.ColumnOrigin;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.columns.ColumnsReader;
import io.tidewater.jobs.pipeline.yaml.columns.PrivacyReader;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.jobs.pipeline.yaml.connections.HashSecret;
import io.tidewater.jobs.pipeline.yaml.connections.PassedProperties;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Quantities;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.Windows;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.jspecify.annotations.Nullable;

/** Puts a pipeline together from its options. */
final class PipelineReader {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-][A-Za-z0-9._-]{0,199}");
  private static final List<Option> JOB_BLOCKS =
      List.of(Option.INGEST, Option.UPSERT, Option.ROLLUP, Option.HISTORY);

  private static final Duration LEAST_DEFAULT_DRIFT = Duration.ofMinutes(10);
  private static final long FLINK_LEAST_CHECKPOINT_MILLISECONDS = 10;
  private static final int CHECKPOINTS_PER_ROUND = 10;
  private static final long LEAST_DEFAULT_ROUND_MILLISECONDS = 2_000;
  private static final long MOST_DEFAULT_ROUND_MILLISECONDS = 60_000;
  private static final Duration LEAST_ORPHAN_AGE = Duration.ofHours(1);

  private final Options options;

  private PipelineReader(Options options) {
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
      @Nullable List<Column> inferred) {
    return new PipelineReader(options).read(environment, destination, inferred);
  }

  private Pipeline read(
      Map<String, String> environment, Destination destination, @Nullable List<Column> inferred) {
    String secret = secret(environment);
    String name = name();
    Pipeline.Job job = Pipeline.Job.valueOf(jobName().toUpperCase(Locale.ROOT));
    SourceReader kafka = new SourceReader(options);
    Pipeline.Source source = kafka.read();
    Connections connections = new ConnectionsReader(options, destination).read(source, secret);
    Pipeline.Evolution evolution = evolution(source.format(), inferred != null);
    RowShape.UnknownFields unknownFields = unknownFields(evolution.columns());
    Integer formatVersion =
        options.choice(Option.FORMAT_VERSION, List.of("2", "3")).map(Integer::valueOf).orElse(null);
    PrivacyReader privacy = new PrivacyReader(options);
    Columns columns = Columns.ofInput(source.format(), evolution.columns());
    ColumnsReader columnsReader = new ColumnsReader(options, columns, unknownFields, formatVersion);
    if (inferred != null) {
      columnsReader.addInferred(privacy.withoutDropped(inferred));
    } else if (evolution.columns() == ColumnOrigin.FILE) {
      columnsReader.addDeclared();
    }
    RowShape rows =
        new RowsReader(options, columns, source.format())
            .read(job, unknownFields, privacy.applyTo(columns, secret, connections));
    Columns tableColumns = columns;
    Rollup spec = null;
    if (job == Pipeline.Job.ROLLUP) {
      RollupReader reader = new RollupReader(options, columns);
      spec = reader.read(rows);
      tableColumns = reader.outputColumns(spec);
    }
    List<String> track = List.of();
    if (job == Pipeline.Job.HISTORY) {
      HistoryReader reader = new HistoryReader(options, columns);
      track = reader.track(rows);
      tableColumns = reader.outputColumns(rows);
    }
    TableReader tables = new TableReader(options, tableColumns);
    Pipeline.Table table = tables.read(formatVersion);
    String deadLetterTopic = kafka.deadLetterTopic(name, source);
    adviseOnBuckets(rows, table);
    Duration checkpointInterval =
        duration(Option.CHECKPOINT_INTERVAL, FLINK_LEAST_CHECKPOINT_MILLISECONDS);
    return new Pipeline(
        name,
        job,
        source,
        rows,
        evolution,
        eventTime(spec),
        options
            .stated(Option.TOMBSTONE_RETENTION)
            .flatMap(value -> Quantities.duration(value, 1))
            .orElse(null),
        spec == null ? null : new Pipeline.RollupBlock(spec, tables.eventsTable(table.name())),
        job == Pipeline.Job.HISTORY
            ? new Pipeline.HistoryBlock(track, tables.changesTable(table.name()))
            : null,
        new PublishReader(options, tableColumns).read(),
        new LateReader(options, source, deadLetterTopic).read(name, job),
        deadLetterTopic,
        options.get(Option.MAX_DEAD_SHARE).flatMap(Quantities::share).orElse(1.0),
        table,
        connections,
        checkpointInterval,
        flink(destination, checkpointInterval),
        maintenance(checkpointInterval));
  }

  private String secret(Map<String, String> environment) {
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
  private Map<String, String> flink(Destination destination, Duration checkpointInterval) {
    Map<String, String> flink = new LinkedHashMap<>(PassedProperties.flink(options));
    if (destination == Destination.CLUSTER
        && options.stated(Option.CHECKPOINT_INTERVAL).isPresent()) {
      flink.putIfAbsent(
          CheckpointingOptions.CHECKPOINTING_INTERVAL.key(), checkpointInterval.toMillis() + "ms");
    }
    return Collections.unmodifiableMap(flink);
  }

  private String name() {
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

  private String jobName() {
    Optional<String> job =
        options
            .require(Option.JOB)
            .flatMap(
                stated ->
                    options.choice(Option.JOB, JOB_BLOCKS.stream().map(Option::key).toList()));
    if (job.isEmpty()) {
      // The block tells what was meant, so that its mistakes are found too.
      return Stream.of(Option.UPSERT, Option.ROLLUP, Option.HISTORY)
          .filter(block -> options.stated(block).isPresent())
          .findFirst()
          .orElse(Option.INGEST)
          .key();
    }
    for (Option block : JOB_BLOCKS) {
      Value value = options.stated(block).orElse(null);
      if (value != null && !block.key().equals(job.get())) {
        value.reject("is the block of another job", "remove it, or write job: " + block.key());
      }
    }
    return job.get();
  }

  private Pipeline.Evolution evolution(Pipeline.Format format, boolean inferred) {
    boolean declared = format == Pipeline.Format.JSON || options.filled(Option.COLUMNS).isPresent();
    return new Pipeline.Evolution(
        declared ? ColumnOrigin.FILE : inferred ? ColumnOrigin.INFERRED : ColumnOrigin.AWAITED,
        options
            .get(Option.MAX_ADDED_COLUMNS)
            .flatMap(value -> Quantities.count(value, Columns.MAX_COLUMNS))
            .orElse(0));
  }

  private RowShape.UnknownFields unknownFields(ColumnOrigin origin) {
    if (options.stated(Option.UNKNOWN_FIELDS).isEmpty()) {
      return origin == ColumnOrigin.FILE ? RowShape.UnknownFields.KEEP : RowShape.UnknownFields.ADD;
    }
    return options
        .choice(Option.UNKNOWN_FIELDS, RowShape.UnknownFields.class)
        .orElse(RowShape.UnknownFields.IGNORE);
  }

  private Pipeline.EventTime eventTime(@Nullable Rollup rollup) {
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
            .orElse(rollup == null ? null : defaultDrift(rollup.windows())));
  }

  private static Duration defaultDrift(Windows windows) {
    Duration span =
        windows instanceof Windows.Fixed fixed ? fixed.size() : ((Windows.Sessions) windows).gap();
    return span.compareTo(LEAST_DEFAULT_DRIFT) > 0 ? span : LEAST_DEFAULT_DRIFT;
  }

  private Pipeline.Maintenance maintenance(Duration checkpointInterval) {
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

  private void adviseOnBuckets(RowShape rows, Pipeline.Table table) {
    boolean bucketed =
        table.partitionBy().stream()
            .anyMatch(
                field ->
                    field.transform().startsWith("bucket") && rows.key().contains(field.column()));
    if (!rows.key().isEmpty() && !rows.keepsEveryChange() && !bucketed) {
      options
          .implied(Option.PARTITION_BY, "")
          .advise(
              "the table is not partitioned by a bucket of its key, so each writer reads every key"
                  + " when the job is rescaled and after a compaction",
              "for a large table, add \"bucket(16, <key column>)\" to table.partition-by");
    }
  }

  private Duration duration(Option option, long leastMilliseconds) {
    return options
        .get(option)
        .flatMap(value -> Quantities.duration(value, leastMilliseconds))
        .orElse(Duration.ZERO);
  }
}
