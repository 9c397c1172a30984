package io.tidewater.jobs.wiring;

import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.ownership.TableOwner;
import io.tidewater.jobs.partial.WholeRowGuard;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.protobuf.TableNumbers;
import io.tidewater.jobs.sidetopics.CommittedOffsetGate;
import io.tidewater.jobs.sidetopics.ErasedScreen;
import io.tidewater.jobs.sidetopics.OwnRecords;
import io.tidewater.jobs.sidetopics.PrivateScreen;
import io.tidewater.jobs.sidetopics.RecordEncodings;
import io.tidewater.jobs.sidetopics.SharedErasureScreen;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.unchanged.ChangeTopics;
import io.tidewater.jobs.unchanged.CompletingFormat;
import io.tidewater.jobs.unchanged.CompletingFormat.Reader;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.late.SideTopics;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.source.Drain;
import io.tidewater.operators.source.ResumePoint;
import io.tidewater.operators.source.SideTopicScan;
import io.tidewater.operators.source.Start;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.operators.source.TopicSourceBuilder;
import io.tidewater.sinks.Rejections;
import io.tidewater.sinks.SourceRule;
import io.tidewater.streams.internal.flow.ReadingSource;
import io.tidewater.streams.internal.table.KeyAndOrder;
import io.tidewater.streams.progress.ProgressKeys;
import io.tidewater.watermarks.WatermarkPolicy;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A pipeline's topics in Kafka. A side topic is created when it is first asked for. */
public final class KafkaJobTopics implements JobTopics {
  private final PreparedTables tables;
  private final Pipeline pipeline;
  private final RunOptions options;
  private final Map<SideTopicKind, SideTopic> sideTopics = new EnumMap<>(SideTopicKind.class);
  private @Nullable OwnRecords ownRecords;

  /** Makes no contact with the brokers yet. */
  public KafkaJobTopics(PreparedTables tables, RunOptions options) {
    this.tables = tables;
    this.pipeline = tables.pipeline();
    this.options = options;
  }

  /** For work that reads no topic, and may write dead letters. */
  public static KafkaJobTopics forWriting(PreparedTables tables) {
    return new KafkaJobTopics(
        tables,
        new RunOptions(
            RunOptions.OnMissing.STOP,
            null,
            RunOptions.AtPause.FINISH,
            RunOptions.OpenWindows.KEEP,
            tables.indexDirectory()));
  }

  @Override
  public ReadingSource source(ResumePoint.Lookup resume, @Nullable Drain drain) {
    Pipeline.EventTime time = pipeline.eventTime();
    TopicSourceBuilder source =
        reading(pipeline.source().topics(), tables.formats().live(), Reader.LIVE)
            .watermarks(
                new WatermarkPolicy(
                    time.outOfOrderness(), time.idleAfter(), time.followClock(), time.maxDrift()))
            .start(startOf(pipeline.source().start()))
            .maxDeadShare(pipeline.maxDeadShare())
            .reportTo(TableOwner.groupOf(pipeline))
            .resumeFrom(resume);
    RowShape rows = pipeline.target().rows();
    if (KeyAndOrder.isOrderedByOffset(rows)) {
      source.orderedByOffset();
    }
    if (drain != null) {
      source.drain(drain);
    }
    return ReadingSource.of(source.build());
  }

  @Override
  public ReadingSource sideSource(SideTopicKind side, ResumePoint.Lookup resume) {
    Reader reader = side == SideTopicKind.DEAD_LETTERS ? Reader.REPLAY : Reader.REPAIR;
    return ReadingSource.of(
        reading(List.of(sideTopic(side).name()), tables.formats().side(), reader)
            .start(new Start.Zero())
            .sideTopics(
                new CommittedOffsetGate(tables.output(), pipeline.source().topics(), ownRecords()))
            .resumeFrom(resume)
            .build());
  }

  @Override
  public SideTopics copyingTo(Set<SideTopicKind> sides, String reasonToRecompute) {
    return new SideTopics(
        sides.contains(SideTopicKind.DEAD_LETTERS) ? sideTopic(SideTopicKind.DEAD_LETTERS) : null,
        sides.contains(SideTopicKind.REPAIR) ? sideTopic(SideTopicKind.REPAIR) : null,
        reasonToRecompute);
  }

  @Override
  public Rejections rejections(String job) {
    boolean holdsLateEvents = job.equals(ProgressKeys.LIVE) && pipeline.late().usesTopic();
    return new RejectedPatches(
        job.equals(ProgressKeys.REPLAY) ? null : sideTopic(SideTopicKind.DEAD_LETTERS),
        holdsLateEvents ? sideTopic(SideTopicKind.REPAIR) : null,
        ChangeTopics.of(
            pipeline,
            tables.formats().rows().shape(),
            PipelineFormats.values(pipeline),
            tables.rows()),
        tables.rows(),
        !job.equals(ProgressKeys.LIVE));
  }

  @Override
  public Optional<SourceRule> fieldsRule() {
    return WholeRowGuard.of(pipeline, tables.formats().rows(), tables.rows());
  }

  @Override
  public SideTopicScan repairTopic() {
    return new SideTopicScan(
        pipeline.kafka(),
        sideTopic(SideTopicKind.REPAIR).name(),
        tables.formats().side(),
        ownRecords(),
        options.onMissing() == RunOptions.OnMissing.SKIP);
  }

  @Override
  public String lateEventsTopic() {
    return RepairTopicCheck.topicFor(
        tables, options.onMissing(), () -> sideTopic(SideTopicKind.REPAIR).id());
  }

  /** Creates it if it does not exist. */
  public SideTopic sideTopic(SideTopicKind side) {
    return sideTopics.computeIfAbsent(side, this::ensure);
  }

  private SideTopic ensure(SideTopicKind side) {
    String name =
        side == SideTopicKind.DEAD_LETTERS ? pipeline.deadLetterTopic() : pipeline.late().topic();
    OwnRecords own = ownRecords();
    NumberStore numbers = new TableNumbers(tables.rows()).readOnly();
    RecordEncodings records =
        RecordEncodings.of(pipeline, PipelineFormats.values(pipeline, numbers), numbers);
    var erased =
        new ErasedScreen.Source(pipeline.connections(), tables.rows().name(), tables.rowColumns());
    return SideTopic.ensure(pipeline.kafka(), name, pipeline.source().topics())
        .forTables(own.tables())
        .screenedBy(
            new ErasedScreen(
                records,
                side,
                erased,
                SharedErasureScreen.before(
                    new PrivateScreen(records, own.seal(), side), pipeline, records, side)));
  }

  private OwnRecords ownRecords() {
    if (ownRecords == null) {
      ownRecords = OwnRecords.of(tables.progress());
    }
    return ownRecords;
  }

  private TopicSourceBuilder reading(List<String> topics, RecordFormat format, Reader reader) {
    RecordFormat completing =
        CompletingFormat.around(
            format,
            pipeline,
            tables.formats().rows(),
            PipelineFormats.values(pipeline),
            tables.rows(),
            reader);
    TopicSourceBuilder source = TopicSource.builder(pipeline.kafka(), topics, completing);
    if (options.onMissing() == RunOptions.OnMissing.SKIP) {
      source.skipMissing();
    }
    if (options.atPause() == RunOptions.AtPause.FINISH) {
      source.endAtPause();
    }
    return options.pauseAt() == null ? source : source.pauseAt(options.pauseAt());
  }

  /** The source's form of {@code source.start}. */
  public static Start startOf(Pipeline.Start start) {
    return switch (start.kind()) {
      case EARLIEST -> new Start.Earliest();
      case LATEST -> new Start.Latest();
      case AT -> new Start.At(Objects.requireNonNull(start.instant()));
      case OFFSETS -> new Start.Offsets(start.offsets());
    };
  }
}
