package io.tidewater.jobs.testing;

import io.tidewater.jobs.sidetopics.OwnRecords;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.wiring.JobTopics;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.source.Drain;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.ResumePoint;
import io.tidewater.operators.source.SideTopicScan;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.sinks.Rejections;
import io.tidewater.streams.internal.flow.ReadingSource;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** A pipeline's topics, without a broker. Its sources end where their logs do. */
record MemoryTopics(PreparedTables tables, MemoryLog input, Map<SideTopicKind, MemoryLog> sides)
    implements JobTopics {
  @Override
  public ReadingSource source(ResumePoint.Lookup resume, @Nullable Drain drain) {
    return sourceOf(new LogEmitter(input, tables.formats().live(), resume, /* keepsTime= */ true));
  }

  @Override
  public ReadingSource sideSource(SideTopicKind side, ResumePoint.Lookup resume) {
    return sourceOf(
        new LogEmitter(sides.get(side), tables.formats().side(), resume, /* keepsTime= */ false));
  }

  @Override
  public LogCopier copyingTo(Set<SideTopicKind> wanted, String reasonToRecompute) {
    Map<SideTopicKind, MemoryLog> logs = new EnumMap<>(sides);
    logs.keySet().retainAll(wanted);
    return new LogCopier(logs);
  }

  @Override
  public Rejections rejections(String job) {
    throw new UnsupportedOperationException("Completing a change log's rows needs a broker");
  }

  /** It is read only after a restart with events that still wait for their windows. */
  @Override
  public SideTopicScan repairTopic() {
    return new SideTopicScan(
        KafkaAccess.withoutBrokers(),
        sides.get(SideTopicKind.REPAIR).name(),
        tables.formats().side(),
        OwnRecords.of(tables.progress()),
        /* skipsMissing= */ false);
  }

  @Override
  public String lateEventsTopic() {
    return tables.pipeline().late().usesTopic() ? sides.get(SideTopicKind.REPAIR).name() : "";
  }

  private ReadingSource sourceOf(LogEmitter emitter) {
    // The real source knows how its readings travel between tasks.
    TypeInformation<Reading> type =
        TopicSource.builder(
                KafkaAccess.withoutBrokers(), List.of(input.name()), tables.formats().live())
            .build()
            .addTo(new StreamExecutionEnvironment(), "unused")
            .getType();
    return (environment, uid) ->
        environment
            .fromSequence(0, 0)
            .uid(JobRig.TRIGGER_UID)
            .transform("Log", type, emitter)
            .uid(uid);
  }
}
