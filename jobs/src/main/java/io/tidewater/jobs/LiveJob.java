package io.tidewater.jobs;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.json.JsonFormat;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.side.SideTopicSink;
import io.tidewater.operators.source.Start;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.operators.source.TopicSourceBuilder;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.watermarks.FutureGuard;
import io.tidewater.watermarks.WatermarkPolicy;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.Table;

/**
 * The {@code ingest} and {@code upsert} jobs, which differ only in their key and their deletes.
 *
 * <pre>
 * Kafka ─ decode ─┬─ writers ─ committer ─ Iceberg
 *                 └─ dead letters
 * </pre>
 */
public final class LiveJob {
  private final TopicSource source;
  private final TableSink table;
  private final SideTopicSink deadLetters;

  private LiveJob(TopicSource source, TableSink table, SideTopicSink deadLetters) {
    this.source = source;
    this.table = table;
    this.deadLetters = deadLetters;
  }

  /**
   * Creates or adopts the tables and the dead-letter topic, so that faults in them show at once.
   */
  public static LiveJob prepare(Pipeline pipeline, RunOptions options) {
    KafkaAccess kafka =
        new KafkaAccess(pipeline.source().brokers(), pipeline.source().properties());
    SideTopic.ensure(kafka, pipeline.deadLetterTopic(), pipeline.source().topics());
    RecordFormat format;
    try (OpenCatalog open = Catalogs.open(pipeline.catalog())) {
      Table table = TableSetup.plan(pipeline, open.catalog()).apply();
      RowShape rows = pipeline.rows().requiring(TableSetup.requiredColumns(table));
      format =
          PartitionGuard.around(
              new JsonFormat(rows, new FutureGuard(pipeline.eventTime().maxFuture())),
              table.spec());
    }
    return new LiveJob(
        source(pipeline, format, kafka, options),
        sink(pipeline, options),
        new SideTopicSink(kafka, pipeline.deadLetterTopic()));
  }

  /** Adds the job to an environment that has its {@link FlinkSettings}. */
  public void addTo(StreamExecutionEnvironment environment) {
    // Savepoints find state by uid: never rename one.
    var changes =
        source
            .addTo(environment, "source")
            .process(new ToChanges(), table.changeType())
            .name("To changes")
            .uid("to-changes");
    table.write(changes);
    changes
        .getSideOutput(ToChanges.DEAD)
        .sinkTo(deadLetters)
        .name("Dead letters")
        .uid("dead-letters");
  }

  private static TopicSource source(
      Pipeline pipeline, RecordFormat format, KafkaAccess kafka, RunOptions options) {
    RowShape rows = pipeline.rows();
    Pipeline.EventTime time = pipeline.eventTime();
    TopicSourceBuilder builder =
        TopicSource.builder(kafka, pipeline.source().topics(), format)
            .watermarks(new WatermarkPolicy(time.outOfOrderness(), time.idleAfter()))
            .resumeFrom(new TableResume(Map.copyOf(pipeline.catalog()), pipeline.table().name()))
            .start(start(pipeline.source().start()))
            .reportTo("tidewater-" + pipeline.name());
    if (!rows.key().isEmpty() && SystemColumns.TIE_BREAKERS.containsAll(rows.orderBy())) {
      builder.orderedByOffset();
    }
    if (options.onMissing() == RunOptions.OnMissing.SKIP) {
      builder.skipMissing();
    }
    if (options.pauseAt() != null) {
      builder.pauseAt(options.pauseAt());
    }
    return builder.build();
  }

  private static Start start(Pipeline.Start start) {
    return switch (start.kind()) {
      case EARLIEST -> new Start.Earliest();
      case LATEST -> new Start.Latest();
      case AT -> new Start.At(Objects.requireNonNull(start.instant()));
    };
  }

  private static TableSink sink(Pipeline pipeline, RunOptions options) {
    RowShape rows = pipeline.rows();
    TableSinkBuilder builder =
        TableSink.builder(pipeline.catalog(), pipeline.table().name())
            .columns(TableSetup.rowSchema(pipeline))
            .uid("table");
    if (!rows.key().isEmpty()) {
      builder.key(rows.key().toArray(String[]::new)).orderBy(version(rows));
    }
    if (rows.deletes() == null) {
      builder.withoutDeletes();
    } else {
      builder.tombstoneRetention(pipeline.tombstoneRetention());
    }
    if (options.indexDirectory() != null) {
      builder.indexDirectory(options.indexDirectory());
    }
    return builder.build();
  }

  /** The user's order, then the Kafka coordinates. An offset never comes without its epoch. */
  private static String[] version(RowShape rows) {
    return Stream.concat(rows.orderBy().stream(), SystemColumns.TIE_BREAKERS.stream())
        .flatMap(
            name ->
                name.equals(SystemColumns.OFFSET.name())
                    ? Stream.of(SystemColumns.EPOCH.name(), name)
                    : Stream.of(name))
        .distinct()
        .toArray(String[]::new);
  }
}
