package io.tidewater.jobs.many;

import io.tidewater.jobs.decoding.PipelineFields;
import io.tidewater.jobs.decoding.SampleDecoder;
import io.tidewater.jobs.launch.UserErrors;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.many.Placement;
import io.tidewater.jobs.pipeline.many.RoutePlan;
import io.tidewater.jobs.pipeline.many.TableRefusal;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableScout;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.internal.routing.FieldMatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Routes and decodes records as the job of a new pipeline with many tables would, with no broker or
 * catalog.
 */
public final class SampleRouter {
  private static final Decoded NOT_TAKEN = new Decoded.Ignored(FieldMatch.NOT_TAKEN);

  /**
   * A table that records have been offered to.
   *
   * @param names its own, and those of any tables that its job keeps beside it
   */
  public record SampleTable(List<String> names, Pipeline pipeline, SampleDecoder decoder) {
    public String name() {
      return names.get(0);
    }
  }

  /** What became of a record in a table, or for want of one. */
  public record Arrival(@Nullable SampleTable table, Decoded decoded) {}

  private record ScoutFields(
      RecordField.Reader naming, Map<FieldMatch, RecordField.Reader> matches) {}

  private final TableSet set;
  private final Set<String> topics = new HashSet<>();
  private final Map<String, SampleTable> tables = new HashMap<>();
  private final Map<String, ScoutFields> scouts = new HashMap<>();
  private RoutePlan plan;

  public SampleRouter(TableSet set) {
    this.set = set;
    this.plan = TableLookup.plan(set, List.of(), topics);
  }

  /** The {@link SampleTable#names} of the tables that the file and the records so far give. */
  public List<List<String>> tableNames() {
    return plan.routes().stream().map(set::tablesOf).toList();
  }

  /** One arrival for each table that takes the record, and at least one. */
  public List<Arrival> route(KafkaRecord record) {
    String topic = record.topic();
    if (topics.add(topic)) {
      plan = TableLookup.plan(set, plan.routes(), topics);
    }
    List<Arrival> arrivals = new ArrayList<>();
    for (TableRefusal refusal : plan.refusals()) {
      if (refusal.topics().contains(topic)) {
        arrivals.add(new Arrival(null, new Decoded.Stop(refusal.name() + ": " + refusal.reason())));
      }
    }
    for (TableScout scout : plan.scouts()) {
      if (scout.topics().contains(topic) && record.value() != null) {
        admit(scout, record).ifPresent(fault -> arrivals.add(new Arrival(null, fault)));
      }
    }
    for (TableRoute route : plan.routes()) {
      if (route.topics().contains(topic)) {
        SampleTable table = tables.computeIfAbsent(route.table(), unused -> open(route));
        Decoded decoded = decode(table, record);
        if (!decoded.equals(NOT_TAKEN)) {
          arrivals.add(new Arrival(table, decoded));
        }
      }
    }
    if (arrivals.isEmpty()) {
      arrivals.add(
          new Arrival(
              null,
              new Decoded.Ignored(
                  set.reads(topic) ? "no entry takes it" : "no entry takes the topic " + topic)));
    }
    return arrivals;
  }

  private SampleTable open(TableRoute route) {
    PipelineFile file = set.fileOf(route);
    return new SampleTable(set.tablesOf(route), file.pipeline(), new SampleDecoder(file));
  }

  /** A file that does not fit one table's columns stops only that table. */
  private static Decoded decode(SampleTable table, KafkaRecord record) {
    try {
      return table.decoder().decode(record);
    } catch (RuntimeException e) {
      if (!UserErrors.needsTheUser(e)) {
        throw e;
      }
      return new Decoded.Stop(String.valueOf(e.getMessage()));
    }
  }

  /** Adds the table that the record's text names. The result is why there can be none. */
  private Optional<Decoded> admit(TableScout scout, KafkaRecord record) {
    ScoutFields fields = scouts.computeIfAbsent(scout.name(), unused -> fieldsOf(scout));
    try {
      for (var match : fields.matches.entrySet()) {
        if (!match.getKey().text().equals(match.getValue().textIn(record))) {
          return Optional.empty();
        }
      }
      return admit(scout, fields.naming.textIn(record)).map(Decoded.Dead::new);
    } catch (BadValueException e) {
      return Optional.of(new Decoded.Dead(e.reason()));
    } catch (UnavailableException e) {
      return Optional.of(new Decoded.Wait(String.valueOf(e.getMessage())));
    }
  }

  private Optional<String> admit(TableScout scout, @Nullable String text) {
    List<TableRoute> all = plan.routes();
    if (text != null
        && (all.stream()
                .anyMatch(
                    route ->
                        text.equals(route.text())
                            && route.entry() == scout.entry()
                            && route.topics().equals(scout.topics()))
            || ScoutRoutes.takenByOthers(set, scout, all).contains(text))) {
      return Optional.empty();
    }
    Optional<String> objection =
        new ScoutRoutes.Check(String.join(".", scout.field())).objectionTo(text);
    if (objection.isPresent()) {
      return objection;
    }
    Placement placement = set.routeFor(scout, Objects.requireNonNull(text), all);
    if (placement instanceof TableRefusal refusal) {
      return Optional.of(refusal.reason());
    }
    plan =
        TableLookup.plan(
            set, Stream.concat(all.stream(), Stream.of((TableRoute) placement)).toList(), topics);
    return Optional.empty();
  }

  private ScoutFields fieldsOf(TableScout scout) {
    Pipeline pipeline = set.fileOf(scout).pipeline();
    Map<FieldMatch, RecordField.Reader> matches = new LinkedHashMap<>();
    PipelineFields.matches(pipeline)
        .forEach(match -> matches.put(match, match.field().newReader()));
    return new ScoutFields(PipelineFields.of(pipeline, scout.field()).newReader(), matches);
  }
}
