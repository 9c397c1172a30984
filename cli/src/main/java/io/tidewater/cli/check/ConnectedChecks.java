package io.tidewater.cli.check;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenTables;
import io.tidewater.cli.run.EmbeddedJob;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.launch.UserErrors;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.many.TableStop;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.many.RoutePlan;
import io.tidewater.jobs.pipeline.many.TableRefusal;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableScout;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says what a run would find and change, without changing any topic or table.
 *
 * @param savepoint the state that the file must fit, if not the last run's
 */
public record ConnectedChecks(Home home, @Nullable Path savepoint, Consumer<String> say) {
  /** Whether the table and the state fit the file. */
  public boolean fit(OpenPipeline open) throws IOException, InterruptedException {
    Pipeline pipeline = open.pipeline();
    checkTopics(
        open.brokerFor(LeaseTerm.SHORT),
        pipeline.source().topics(),
        pipeline,
        pipeline.late().usesTopic());
    checkRegistry(pipeline.source().registry());
    // As in a run, the state matters only once the table fits.
    return checkTable(open) && checkState(open);
  }

  /** Whether the table that the option names fits the file, or else whether all do. */
  public boolean fit(OpenTables open, TableOption only) throws IOException, InterruptedException {
    KafkaAccess kafka = open.kafka();
    TableSet set = open.set();
    var lookup = new TableLookup(open, TableLookup.Reach.BROKERS);
    Optional<TableRoute> named = only.routeIn(lookup);
    RoutePlan plan =
        named.isPresent()
            ? new RoutePlan(List.of(named.get()), List.of(), List.of())
            : lookup.plan();
    List<String> sources =
        Stream.of(
                plan.routes().stream().map(TableRoute::topics),
                plan.scouts().stream().map(TableScout::topics),
                plan.refusals().stream().map(TableRefusal::topics))
            .flatMap(lists -> lists)
            .flatMap(List::stream)
            .distinct()
            .sorted()
            .toList();
    if (sources.isEmpty()) {
      say.accept("Warning: No topic matches source.topic-pattern yet.");
    }
    checkTopics(kafka, sources, set.common(), set.usesRepairTopic());
    checkRegistry(set.common().registry());
    boolean fits = plan.refusals().isEmpty();
    for (TableRoute route : plan.routes()) {
      fits &= checkTable(open, route);
    }
    for (TableScout scout : plan.scouts()) {
      say.accept(
          "A run would create a table for each new text of the field %s in %s."
              .formatted(String.join(".", scout.field()), String.join(", ", scout.topics())));
    }
    plan.refusals()
        .forEach(
            refusal ->
                say.accept("There can be no table " + refusal.name() + ". " + refusal.reason()));
    if (savepoint != null) {
      say.accept(
          "A run would take nothing from the savepoint, since each table resumes from its own offsets.");
    }
    return fits;
  }

  /** What would stop one table must not hide the others. */
  private boolean checkTable(OpenTables open, TableRoute route)
      throws IOException, InterruptedException {
    if (route.topics().isEmpty()) {
      say.accept("Table " + route.table() + " has no topic yet.");
      return true;
    }
    try {
      OpenPipeline table = open.table(route);
      boolean fits = checkTable(table);
      table
          .table()
          .flatMap(found -> TableStop.in(found, ProgressKeys.LIVE))
          .ifPresent(
              stop ->
                  say.accept(
                      "Note: Table " + route.table() + " is stopped: " + stop.describe() + "."));
      return fits;
    } catch (RuntimeException e) {
      if (!UserErrors.needsTheUser(e)) {
        throw e;
      }
      say.accept("A run would stop table " + route.table() + ":");
      UrlSecrets.hide(String.valueOf(e.getMessage()))
          .lines()
          .forEach(line -> say.accept("  " + line));
      return false;
    }
  }

  private boolean checkTable(OpenPipeline open) throws IOException, InterruptedException {
    String table = open.pipeline().target().table().name();
    if (!resolveColumns(open)) {
      say.accept("A run would create table " + table + " once a record gives its columns.");
      return true;
    }
    TableSetup setup = TableSetup.plan(open.pipeline(), open.catalog());
    boolean fits = setup.differences().isEmpty();
    if (!fits) {
      say.accept("Table " + table + " does not fit the pipeline:");
    } else if (setup.changes().isEmpty()) {
      say.accept("Table " + table + " fits, and a run would not alter it.");
    } else {
      say.accept("For table " + table + ", a run would:");
    }
    (fits ? setup.changes() : setup.differences()).forEach(line -> say.accept("  " + line));
    setup.notes().forEach(note -> say.accept("Note: " + note));
    return fits;
  }

  private static boolean resolveColumns(OpenPipeline open)
      throws IOException, InterruptedException {
    try {
      return open.resolveColumns();
    } catch (UnavailableException e) {
      throw CommandException.failed(String.valueOf(e.getMessage()), e);
    }
  }

  private boolean checkState(OpenPipeline open) throws IOException, InterruptedException {
    Path state =
        savepoint != null
            ? savepoint
            : Workspace.newestState(home, open.pipeline().name()).orElse(null);
    if (state == null) {
      return true;
    }
    try {
      EmbeddedJob.requireToFit(state, open);
    } catch (TableConflictException e) {
      say.accept(String.valueOf(e.getMessage()));
      return false;
    }
    say.accept("A run would restore Flink's state from " + state + ".");
    return true;
  }

  private void checkRegistry(@Nullable RegistryAccess registry) {
    if (registry == null) {
      return;
    }
    try {
      new AvroEncoding(registry).probe();
    } catch (UnavailableException e) {
      throw CommandException.failed("Cannot continue: " + e.getMessage(), e);
    }
    say.accept("The schema registry at " + registry.url() + " answers.");
  }

  private void checkTopics(
      KafkaAccess kafka, List<String> sources, PipelineSettings pipeline, boolean usesRepairTopic) {

    try (var topics = new Topics(kafka)) {
      for (String topic : sources) {
        int partitions = topics.partitions(topic);
        say.accept(
            partitions == 0
                ? "Warning: Source topic %s does not exist yet. `tidewater produce` creates it."
                    .formatted(topic)
                : "Source topic %s has %s partition%s."
                    .formatted(topic, partitions, partitions == 1 ? "" : "s"));
      }
    }
    checkSideTopic("Dead-letter", pipeline.deadLetterTopic(), kafka, sources);
    if (usesRepairTopic) {
      checkSideTopic("Repair", pipeline.repairTopic(), kafka, sources);
    }
  }

  private void checkSideTopic(String kind, String topic, KafkaAccess kafka, List<String> sources) {
    try (var topics = new Topics(kafka)) {
      say.accept(
          topics.partitions(topic) == 0
              ? "A run would create the " + kind.toLowerCase(Locale.ROOT) + " topic " + topic + "."
              : kind + " topic " + topic + " exists.");
    }
    SideTopic.warnings(kafka, topic, sources).forEach(warning -> say.accept("Warning: " + warning));
  }
}
