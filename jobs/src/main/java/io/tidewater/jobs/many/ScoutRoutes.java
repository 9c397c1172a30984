package io.tidewater.jobs.many;

import io.tidewater.jobs.decoding.PipelineFields;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.pipeline.many.NameText;
import io.tidewater.jobs.pipeline.many.TableMark;
import io.tidewater.jobs.pipeline.many.TableRefusal;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableScout;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.sidetopics.UnroutedRecords;
import io.tidewater.jobs.wiring.KafkaJobTopics;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.internal.routing.FieldMatch;
import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.late.SideTopics;
import io.tidewater.operators.source.ResumePoint;
import io.tidewater.operators.source.TopicOffsets;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.operators.source.TopicSourceBuilder;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.internal.flow.ResumePoints;
import io.tidewater.streams.internal.routes.RouteFlow;
import io.tidewater.streams.progress.ProgressKeys;
import io.tidewater.watermarks.WatermarkPolicy;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Makes the route that looks through an entry's records for the texts that name its tables. */
record ScoutRoutes(TableSet set, RouteOptions options, Catalog catalog) {
  /** Takes the tables that the scout has found so far. */
  Route of(TableScout scout, List<TableRoute> found, Collection<TableRoute> all) {
    Pipeline pipeline = set.fileOf(scout).pipeline();

    // It fills no table, so it can always go on. Each table notices for itself what it has lost.
    TopicSourceBuilder source =
        TopicSource.builder(pipeline.kafka(), scout.topics(), new NoRows())
            .start(KafkaJobTopics.startOf(pipeline.source().start()))
            .resumeFrom(new Known(furthestAmong(found)))
            .skipMissing();
    Map<TopicPartition, Long> pauseAt = options.forTopics(scout.topics()).pauseAt();
    if (pauseAt != null) {
      source.pauseAt(pauseAt);
    }
    Set<String> known = new HashSet<>(takenByOthers(set, scout, all));
    found.forEach(route -> known.add(Objects.requireNonNull(route.text())));
    return new Route(
        scout.name(),
        source.build().settings(),
        PipelineFields.matches(pipeline),
        new Route.Scouting(
            PipelineFields.of(pipeline, scout.field()),
            known,
            new Check(String.join(".", scout.field()))),
        null,
        RouteFlow.withoutTable(new SideTopics(UnroutedRecords.topicOf(pipeline), null)));
  }

  /**
   * A table that a scout created never reads past it, and the scout passes a text only once its
   * table exists. So all texts before the offsets of any such table have been found.
   */
  private Map<String, TopicOffsets> furthestAmong(List<TableRoute> found) {
    Map<String, TopicOffsets> furthest = new HashMap<>();
    Comparator<TopicOffsets> order =
        Comparator.comparingInt(TopicOffsets::epoch)
            .thenComparingLong(
                topic -> topic.offsets().values().stream().mapToLong(Long::longValue).sum());
    for (TableRoute route : found) {
      Catalogs.find(catalog, route.table())
          .filter(
              table ->
                  TableMark.of(table)
                      .filter(mark -> mark.creator() == TableMark.Creator.SCOUT)
                      .isPresent())
          .ifPresent(
              table ->
                  offsetsIn(table)
                      .forEach(
                          (name, topic) ->
                              furthest.merge(name, topic, BinaryOperator.maxBy(order))));
    }
    return furthest;
  }

  private static Map<String, TopicOffsets> offsetsIn(Table table) {
    try {
      return ResumePoints.offsetsOf(TableProgress.of(Staging.view(table), ProgressKeys.LIVE))
          .topics();
    } catch (TableConflictException stopsThatTable) {
      return Map.of();
    }
  }

  /** The texts that can name no table here, and that an entry with a fixed name takes instead. */
  static List<String> takenByOthers(TableSet set, TableScout scout, Collection<TableRoute> all) {
    return all.stream()
        .filter(route -> set.isFixed(route) && route.topics().containsAll(scout.topics()))
        .flatMap(route -> set.whenOf(route).stream())
        .filter(match -> match.field().equals(scout.field()))
        .map(Target.Match::text)
        .filter(text -> set.routeFor(scout, text, all) instanceof TableRefusal)
        .toList();
  }

  private record Known(Map<String, TopicOffsets> topics) implements ResumePoint.Lookup {
    @Override
    public ResumePoint find() {
      return new ResumePoint(topics, WatermarkPolicy.NONE);
    }
  }

  record Check(String field) implements Route.TextCheck {
    @Override
    public Optional<String> objectionTo(@Nullable String text) {
      return text == null
          ? Optional.of(
              field + ": the field that names the table is missing, null or not a single value")
          : NameText.faultIn(text).map(fault -> field + ": " + fault);
    }
  }

  /** The source gives a scout a decoder of its own. */
  private record NoRows() implements RecordFormat {
    @Override
    public RowType rowType() {
      return RowType.of();
    }

    @Override
    public Decoder newDecoder() {
      return record -> new Decoded.Ignored(FieldMatch.NOT_TAKEN);
    }
  }
}
