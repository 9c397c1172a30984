package io.tidewater.jobs.wiring;

import io.tidewater.jobs.changelog.SourceTables;
import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.ownership.TableOwner;
import io.tidewater.jobs.pipeline.IntervalColumns;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.progress.ProgressKeys;
import io.tidewater.jobs.publish.PublishChecks;
import io.tidewater.jobs.savepoint.LabelOperator;
import io.tidewater.jobs.sidetopics.ErasedScreen;
import io.tidewater.jobs.sidetopics.LiveGate;
import io.tidewater.jobs.sidetopics.OwnRecords;
import io.tidewater.jobs.sidetopics.PrivateScreen;
import io.tidewater.jobs.sidetopics.RecordEncodings;
import io.tidewater.jobs.sidetopics.Side;
import io.tidewater.jobs.table.Redefinition;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.access.TableRef;
import io.tidewater.jobs.unchanged.ChangeTopics;
import io.tidewater.jobs.unchanged.CompletingFormat;
import io.tidewater.jobs.unchanged.CompletingFormat.Reader;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.Windows;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.source.Start;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.operators.source.TopicSourceBuilder;
import io.tidewater.sinks.History;
import io.tidewater.sinks.SourceRule;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.watermarks.WatermarkPolicy;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/** The sources and sinks that a pipeline's jobs are put together from. */
public final class Parts {
  public final Pipeline pipeline;
  public final RunOptions options;
  public final KafkaAccess kafka;
  public final TableRef table;

  /** Where decoded rows go: a rollup's events, a history's changes, or else the table itself. */
  public final TableRef rowsTable;

  public final PipelineFormats formats;
  private final List<String> partitionColumns;
  private final Optional<SourceRule> sourceRule;

  /** Creates or adopts the tables, so that faults in them show at once. */
  public Parts(Pipeline pipeline, RunOptions options) {
    this(pipeline, options, Redefinition.REFUSED);
  }

  /** For work that reads no topic. */
  public static Parts direct(Pipeline pipeline, Path scratch, Redefinition redefinition) {
    return new Parts(
        pipeline,
        new RunOptions(
            RunOptions.OnMissing.STOP,
            null,
            RunOptions.AtPause.FINISH,
            RunOptions.OpenWindows.KEEP,
            scratch),
        redefinition);
  }

  private Parts(Pipeline pipeline, RunOptions options, Redefinition redefinition) {
    PipelineFormats.requireReady(pipeline);
    this.pipeline = pipeline;
    this.options = options;
    this.kafka = pipeline.kafka();
    this.table = new TableRef(pipeline.connections(), pipeline.table().name());
    this.rowsTable = new TableRef(pipeline.connections(), TableSetup.rowsTable(pipeline));
    try (OpenCatalog open = table.openCatalog()) {
      TableSetup.plan(pipeline, open.catalog(), redefinition).apply();
      Table rows = rowsTable.loadFrom(open);
      this.formats = PipelineFormats.of(pipeline, rows, rowsTable);
      this.sourceRule = SourceTables.of(pipeline, rows.properties());
      this.partitionColumns =
          rows.spec().fields().stream()
              .map(field -> formats.rows().schema().asStruct().field(field.sourceId()))
              .filter(Objects::nonNull)
              .map(NestedField::name)
              .toList();
    }
  }

  public LabelOperator labelling(String job) {
    try (OpenCatalog open = table.openCatalog()) {
      return LabelOperator.of(pipeline, job, open.catalog());
    }
  }

  public OwnRecords ownRecords() {
    try (OpenCatalog open = table.openCatalog()) {
      return OwnRecords.of(PipelineProgress.read(pipeline, open.catalog()));
    }
  }

  public SideTopic deadLetters() {
    return sideTopic(pipeline.deadLetterTopic(), Side.DEAD_LETTERS);
  }

  public SideTopic repairTopic() {
    return sideTopic(pipeline.late().topic(), Side.REPAIR);
  }

  private SideTopic sideTopic(String name, Side side) {
    OwnRecords own = ownRecords();
    RecordEncodings records = RecordEncodings.of(pipeline, PipelineFormats.values(pipeline));
    var bans =
        new ErasedScreen.Source(pipeline.connections(), rowsTable.name(), formats.rows().schema());
    return SideTopic.ensure(kafka, name, pipeline.source().topics())
        .forTables(own.tables())
        .screenedBy(
            new ErasedScreen(records, side, bans, new PrivateScreen(records, own.seal(), side)));
  }

  public TopicSourceBuilder liveSource() {
    Pipeline.EventTime time = pipeline.eventTime();
    Pipeline.Start start = pipeline.source().start();
    TopicSourceBuilder source =
        TopicSource.builder(
                kafka, pipeline.source().topics(), completing(formats.live(), Reader.LIVE))
            .watermarks(
                new WatermarkPolicy(
                    time.outOfOrderness(), time.idleAfter(), time.followClock(), time.maxDrift()))
            .start(
                switch (start.kind()) {
                  case EARLIEST -> new Start.Earliest();
                  case LATEST -> new Start.Latest();
                  case AT -> new Start.At(Objects.requireNonNull(start.instant()));
                  case OFFSETS -> new Start.Offsets(start.offsets());
                })
            .maxDeadShare(pipeline.maxDeadShare())
            .reportTo(TableOwner.groupOf(pipeline));
    RowShape rows = pipeline.rows();
    if (!rows.key().isEmpty() && SystemColumns.TIE_BREAKERS.containsAll(rows.orderBy())) {
      source.orderedByOffset();
    }
    return withOptions(source);
  }

  public TopicSourceBuilder sideSource(SideTopic topic) {
    Reader reader = topic.name().equals(pipeline.deadLetterTopic()) ? Reader.REPLAY : Reader.REPAIR;
    return withOptions(
        TopicSource.builder(kafka, List.of(topic.name()), completing(formats.side(), reader))
            .start(new Start.Zero())
            .sideTopics(new LiveGate(table, pipeline.source().topics(), ownRecords())));
  }

  /** The sink of decoded rows. */
  public TableSink rowsSink(String job) {
    return rowsSink(job, partitionColumns);
  }

  /**
   * The same, for records that may be in the table already with other values. It reads all of the
   * table's coordinates.
   */
  public TableSink rowsSinkOfAnyPartition(String job) {
    return rowsSink(job, List.of());
  }

  private TableSink rowsSink(String job, List<String> searchedBy) {
    RowShape rows = pipeline.rows();
    TableSinkBuilder sink = sink(rowsTable, job).columns(formats.rows().schema()).uid("table");
    Pipeline.HistoryBlock history = pipeline.history();
    if (history != null) {
      sink.history(
          new History(
              table.name(),
              history.track(),
              IntervalColumns.untracked(rows),
              IntervalColumns.deletesYield(rows),
              pipeline.infersTypes()));
    }
    if (pipeline.rollup() == null) {
      guard(sink);
    }
    if (rows.changeLog() != null && history == null) {
      boolean holds = job.equals(ProgressKeys.LIVE) && pipeline.late().usesTopic();
      sink.rejections(
          new RejectedPatches(
              job.equals(ProgressKeys.REPLAY) ? null : deadLetters(),
              holds ? repairTopic() : null,
              ChangeTopics.of(
                  pipeline, formats.rows().shape(), PipelineFormats.values(pipeline), rowsTable),
              rowsTable));
    }
    if (!rows.key().isEmpty()) {
      sink.key(rows.rowKey().toArray(String[]::new)).orderBy(version(rows));
      sourceRule.ifPresent(sink::sourceRule);
    } else if (!job.equals(ProgressKeys.LIVE)) {
      // The row may be there already. With its partition in the key, only that one is searched.
      sink.key(
              Stream.concat(SystemColumns.TIE_BREAKERS.stream(), searchedBy.stream())
                  .distinct()
                  .toArray(String[]::new))
          // Rows without coordinates are from another engine, and must be left alone.
          .nullableInKey(
              searchedBy.stream()
                  .filter(name -> !SystemColumns.TIE_BREAKERS.contains(name))
                  .toList())
          .orderBy(SystemColumns.OFFSET.name());
    }
    return (rows.removesRows()
            ? sink.tombstoneRetention(pipeline.tombstoneRetention())
            : sink.withoutDeletes())
        .build();
  }

  /** The sink of a rollup's results. */
  public TableSinkBuilder resultsSink(Rollup rollup, String job) {
    TableSinkBuilder sink =
        sink(table, job)
            .columns(TableSetup.rollupSchema(pipeline))
            .key(rollup.key().toArray(String[]::new))
            .nullableInKey(rollup.groupBy())
            .orderBy(Rollup.ORDER_BY.toArray(String[]::new))
            .uid("results");
    guard(sink);
    return rollup.windows() instanceof Windows.Sessions ? sink : sink.withoutDeletes();
  }

  /** A sink for nothing but a note in the table of decoded rows. */
  public TableSink notesSink(String job) {
    return sink(rowsTable, job).columns(formats.rows().schema()).build();
  }

  private RecordFormat completing(RecordFormat format, Reader reader) {
    return CompletingFormat.around(
        format, pipeline, formats.rows(), PipelineFormats.values(pipeline), rowsTable, reader);
  }

  private void guard(TableSinkBuilder sink) {
    Pipeline.Publish checks = pipeline.publish();
    if (checks != null) {
      sink.gate(new PublishChecks(checks, List.copyOf(pipeline.source().topics())));
    }
  }

  private TableSinkBuilder sink(TableRef target, String job) {
    TableSinkBuilder sink =
        TableSink.builder(target.connections()::catalog, target.name())
            .progressName(job)
            .secret(pipeline.connections()::secret);
    return options.indexDirectory() == null ? sink : sink.indexDirectory(options.indexDirectory());
  }

  private TopicSourceBuilder withOptions(TopicSourceBuilder source) {
    if (options.onMissing() == RunOptions.OnMissing.SKIP) {
      source.skipMissing();
    }
    if (options.atPause() == RunOptions.AtPause.FINISH) {
      source.endAtPause();
    }
    return options.pauseAt() == null ? source : source.pauseAt(options.pauseAt());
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
