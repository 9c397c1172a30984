package io.tidewater.jobs.audit.many;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.audit.Audit;
import io.tidewater.jobs.audit.AuditOptions;
import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.launch.UserErrors;
import io.tidewater.jobs.many.ConnectedTables;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.many.TableStop;
import io.tidewater.jobs.pipeline.many.RoutePlan;
import io.tidewater.jobs.pipeline.many.TableRefusal;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.table.access.Outages;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Audits the tables of a pipeline with many, one after the other.
 *
 * @param directory takes a scratch file
 * @param out takes the report, in text as each table is done
 */
public record ManyTablesAudit(
    ConnectedTables open, AuditOptions options, Path directory, Consumer<String> out) {
  private static final Logger LOG = LoggerFactory.getLogger(ManyTablesAudit.class);

  /**
   * Audits the table that the option names, or else all. True if each exists, is being written, and
   * agrees with Kafka.
   */
  public boolean run(TableOption only) throws IOException, InterruptedException {
    int limit = options.limit();
    KafkaAccess kafka = open.kafka();
    var lookup = new TableLookup(open, TableLookup.Reach.BROKERS);
    Optional<TableRoute> named = only.routeIn(lookup);
    if (named.isPresent()) {
      AuditedTable table = audit(named.get(), kafka, limit);
      out.accept(options.isJson() ? table.json().toString() : table.text());
      return table.isClean();
    }
    RoutePlan plan = lookup.plan();
    List<AuditedTable> tables = new ArrayList<>();
    for (TableRoute route : plan.routes()) {
      add(audit(route, kafka, limit), tables);
    }
    for (TableRefusal lacking : TableLookup.lacking(plan)) {
      add(new AuditedTable(lacking.name(), null, lacking.reason()), tables);
    }
    boolean isClean = !tables.isEmpty() && tables.stream().allMatch(AuditedTable::isClean);
    boolean isComplete = !tables.isEmpty() && tables.stream().allMatch(AuditedTable::isComplete);
    if (options.isJson()) {
      ObjectNode json =
          JsonNodeFactory.instance.objectNode().put("clean", isClean).put("complete", isComplete);
      json.putArray("tables").addAll(tables.stream().map(AuditedTable::json).toList());
      out.accept(json.toString());
    } else if (isClean) {
      out.accept(
          (tables.size() == 1 ? "The only table agrees" : "All " + tables.size() + " tables agree")
              + (isComplete
                  ? " with Kafka."
                  : " with Kafka, as far as the audit could cover them."));
    } else {
      out.accept(failuresAmong(tables));
    }
    return isClean;
  }

  private void add(AuditedTable table, List<AuditedTable> tables) {
    tables.add(table);
    if (!options.isJson()) {
      out.accept(table.text() + "\n");
    }
  }

  private AuditedTable audit(TableRoute route, KafkaAccess kafka, int limit)
      throws IOException, InterruptedException {
    String stop = null;
    try {
      stop =
          Catalogs.find(open.catalog(), route.table())
              .flatMap(table -> TableStop.in(table, ProgressKeys.LIVE))
              .map(found -> "The table is stopped: " + found.describe() + ".")
              .orElse(null);
      ConnectedPipeline table = open.table(route);
      table.requireTableToFit();
      PipelineProgress progress = table.progress();
      return progress.table() == null
          ? new AuditedTable(
              route.table(), null, "It does not exist yet. `tidewater run` creates it.")
          : new AuditedTable(
              route.table(), Audit.run(progress, table.catalog(), kafka, directory, limit), stop);
    } catch (RuntimeException e) {
      // Every other table would wait as long, and fail alike.
      if (Outages.isKnownOutage(e)) {
        throw e;
      }
      LOG.warn("Could not audit table {}", route.table(), e);
      String why =
          UrlSecrets.hide(
              UserErrors.explainsItself(e)
                  ? String.valueOf(e.getMessage())
                  : e.toString().lines().findFirst().orElse(""));
      return new AuditedTable(route.table(), null, stop == null ? why : why + "\n" + stop);
    }
  }

  private static String failuresAmong(List<AuditedTable> tables) {
    List<String> failed =
        tables.stream().filter(table -> !table.isClean()).map(AuditedTable::name).toList();
    return tables.isEmpty()
        ? "The pipeline has no tables yet. `tidewater run` creates them."
        : "Tables that failed the audit, %d of %d: %s."
            .formatted(failed.size(), tables.size(), String.join(", ", failed));
  }
}
