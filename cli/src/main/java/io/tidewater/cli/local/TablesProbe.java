package io.tidewater.cli.local;

import io.tidewater.cli.status.RoutedStatus;
import io.tidewater.cli.status.TablesKafkaStatus;
import io.tidewater.cli.status.TablesStatus;
import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.health.DeadLetterReasons;
import io.tidewater.jobs.health.LastHeartbeat;
import io.tidewater.jobs.health.TableOffsets;
import io.tidewater.jobs.many.status.TableReport;
import io.tidewater.jobs.many.status.TableSurvey;
import io.tidewater.jobs.many.status.TablesReport;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.progress.PipelineProgress;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the status of a pipeline with many tables. Kafka gets each question once, for all of
 * them.
 */
public final class TablesProbe implements AutoCloseable {
  private final TableSet set;
  private final TableSurvey survey;

  /** Null for a brief status. */
  private final @Nullable KafkaProbe kafka;

  private final boolean hasAnswered;
  private boolean isComplete;

  private TablesProbe(
      TableSet set, TableSurvey survey, @Nullable KafkaProbe kafka, boolean hasAnswered) {
    this.set = set;
    this.survey = survey;
    this.kafka = kafka;
    this.hasAnswered = hasAnswered;
  }

  /** One that reads neither Kafka nor manifests. */
  public static TablesProbe brief(OpenTables open) throws InterruptedException {
    return new TablesProbe(
        open.set(),
        new TableSurvey(open.set(), open.catalog(), null, TableSurvey.Depth.NOTES),
        null,
        false);
  }

  /** Uses the embedded broker only if it is already running. */
  public static TablesProbe full(OpenTables open, Invocation invocation)
      throws IOException, InterruptedException {
    Catalog catalog = open.catalog();
    KafkaProbe kafka = KafkaProbe.open(open, invocation);
    Set<String> topics =
        kafka.ask("The topics, lag and retention are unknown.", ConsumerLag::topicsOn).orElse(null);
    TableSet set = open.set().withBrokers(kafka.brokers());
    return new TablesProbe(
        set, new TableSurvey(set, catalog, topics, TableSurvey.Depth.FIT), kafka, topics != null);
  }

  public boolean hasReachedKafka() {
    return hasAnswered;
  }

  /** Whether the status that it gave last had all that a warning can depend on. */
  public boolean isComplete() {
    return isComplete;
  }

  public TablesStatus all() throws InterruptedException {
    TablesReport report = survey.all();
    TablesKafkaStatus answers = askKafka(report.tables());
    isComplete = answers != null && answers.isComplete() && report.isComplete();
    return TablesStatus.of(set.common(), report, answers, survey.catalog());
  }

  public RoutedStatus one(TableRoute route) throws InterruptedException {
    TableReport report = survey.one(route);
    TablesKafkaStatus answers = askKafka(List.of(report));
    isComplete = answers != null && answers.isComplete();
    return RoutedStatus.of(
        report, answers, survey.catalog(), TablesStatus.lastCommitOf(report).orElse(null));
  }

  @Override
  public void close() {
    if (kafka != null) {
      kafka.close();
    }
  }

  private @Nullable TablesKafkaStatus askKafka(List<TableReport> reports)
      throws InterruptedException {
    if (kafka == null) {
      return null;
    }
    if (!hasAnswered) {
      return TablesKafkaStatus.UNKNOWN;
    }
    Map<String, PipelineProgress> tables = stagedOf(reports);
    List<TableOffsets> offsets =
        tables.values().stream()
            .map(table -> TableOffsets.of(table.pipeline(), table.live()))
            .toList();
    var lags =
        kafka.ask(
            "Lag and retention are unknown.",
            (brokers, patience) -> ConsumerLag.ask(offsets, brokers, patience));
    var heartbeat =
        kafka.ask(
            "The heartbeat is unknown.",
            (brokers, patience) -> LastHeartbeat.ask(set.common(), set::reads, brokers, patience));
    var letters =
        kafka.ask(
            "The dead letters are unknown.",
            (brokers, patience) ->
                DeadLetterReasons.ask(
                    set.common(), List.copyOf(tables.values()), brokers, patience));
    return new TablesKafkaStatus(
        lags.map(found -> byName(tables.keySet(), found)).orElse(null),
        heartbeat.orElse(null),
        letters.map(found -> byName(tables.keySet(), found.tables())).orElse(Map.of()),
        letters
            .map(found -> new TablesKafkaStatus.Unrouted(found.unrouted(), found.isWhole()))
            .orElse(null));
  }

  /** A table that awaits its first record is not behind, however many of others its topics have. */
  private static Map<String, PipelineProgress> stagedOf(List<TableReport> reports) {
    Map<String, PipelineProgress> tables = new LinkedHashMap<>();
    for (TableReport report : reports) {
      try {
        if (report.progress() != null && report.state() != TableReport.State.WAITING) {
          tables.put(report.name(), report.progress().staged());
        }
      } catch (RuntimeException reportedWithItsHealth) {
        // The table's own report names the fault.
      }
    }
    return tables;
  }

  private static <T> Map<String, T> byName(Set<String> names, List<T> answers) {
    Iterator<T> next = answers.iterator();
    Map<String, T> byName = new HashMap<>();
    names.forEach(name -> byName.put(name, next.next()));
    return byName;
  }
}
