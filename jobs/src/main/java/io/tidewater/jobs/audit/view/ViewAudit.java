package io.tidewater.jobs.audit.view;

import io.tidewater.jobs.audit.report.TableFindings;
import io.tidewater.jobs.audit.report.ViewReport;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.view.ConnectedView;
import io.tidewater.jobs.view.query.QueryException;
import io.tidewater.jobs.view.query.ViewQuery;
import io.tidewater.jobs.wiring.FlinkSettings;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.view.ViewProgress;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.ExceptionUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Audits a view's current snapshot against the query that it was computed with, at the snapshots of
 * the inputs that it names. It changes nothing.
 */
public final class ViewAudit {
  /** A Flink cluster. */
  public interface BatchRunner {
    /** Returns once the job has finished, and throws if it fails. */
    JobExecutionResult run(Submission batch) throws Exception;
  }

  private final ViewPipeline pipeline;
  private final Catalog catalog;
  private final String name;
  private final Table table;
  private final ViewProgress progress;
  private final ViewDefinition definition;

  /** Reads the view as it is now. Throws a {@link RefusedException} if it cannot be audited. */
  public ViewAudit(ConnectedView open) throws InterruptedException {
    this.pipeline = open.pipeline();
    this.catalog = open.catalog();
    this.name = pipeline.table().name();
    this.table =
        open.table()
            .orElseThrow(
                () ->
                    new RefusedException(
                        "Table %s does not exist yet. `tidewater run` creates it."
                            .formatted(name)));
    this.progress =
        ViewProgress.of(table).orElseThrow(() -> cannotAudit("it has not been computed yet"));
    this.definition = ViewDefinition.in(table.properties()).orElseThrow();
    requireSnapshots();
  }

  /**
   * Runs the comparison.
   *
   * @param limit how many faults to list
   */
  public ViewReport run(int limit, BatchRunner flink) throws Exception {
    ViewQuery query = plan();
    var texts = new RowTexts(query.columns(), definition.key());
    var job =
        new ComparisonJob(
            query,
            progress,
            ReadableTable.of(name, table),
            table.currentSnapshot().snapshotId(),
            pipeline.connections()::catalog,
            texts,
            limit);
    var findings = new TableFindings(name, table, TableFindings.Verdict.OF_ROWS, limit);
    try {
      JobExecutionResult result = flink.run(Submission.of(pipeline, JobRole.AUDIT, job));
      findings.count(
          TableFindings.Verdict.CORRECT, result.<Long>getAccumulatorResult(FinalCount.CORRECT));
    } catch (InterruptedException stopped) {
      throw stopped;
    } catch (Exception failure) {
      FinalCount.ViewDiffersException differs =
          ExceptionUtils.findSerializedThrowable(
                  failure, FinalCount.ViewDiffersException.class, ViewAudit.class.getClassLoader())
              .orElse(null);
      if (differs == null) {
        requireSnapshots();
        throw failure;
      }
      differs.counts.forEach(findings::count);
      differs.listed().forEach(faulty -> texts.list(faulty, limit, findings));
    }
    Map<String, @Nullable Long> inputs = new LinkedHashMap<>();
    progress.inputs().forEach((input, at) -> inputs.put(input, at.snapshot()));
    return new ViewReport(findings, inputs, !definition.query().equals(pipeline.query().strip()));
  }

  private ViewQuery plan() {
    ViewQuery query;
    try {
      query =
          ViewQuery.plan(
              definition.query(),
              definition.key(),
              name,
              catalog,
              FlinkSettings.of(pipeline, new Configuration()));
    } catch (QueryException fault) {
      throw cannotAudit(
          "the query that it was computed with no longer fits its inputs: " + fault.problem());
    }
    if (!query.inputs().stream()
        .map(ReadableTable::name)
        .collect(Collectors.toSet())
        .equals(progress.inputs().keySet())) {
      throw cannotAudit("its current snapshot was computed with an earlier query");
    }
    query.inputs().forEach(this::requireSameColumns);
    if (!shapeOf(query.columns()).equals(shapeOf(ReadableTable.of(name, table).columns()))) {
      throw cannotAudit(
          "its query now gives other columns than it has, since those of an input have changed");
    }
    return query;
  }

  /** A column that was only added does no harm: it is null in the older snapshot. */
  private void requireSameColumns(ReadableTable input) {
    Table now = catalog.loadTable(TableIdentifier.parse(input.name()));
    Long reached = Objects.requireNonNull(progress.inputs().get(input.name())).snapshot();
    Snapshot snapshot = reached == null ? null : now.snapshot(reached);
    if (snapshot == null || snapshot.equals(now.currentSnapshot())) {
      return;
    }
    Schema then = SnapshotUtil.schemaFor(now, snapshot.snapshotId());
    for (NestedField column : input.columns().columns()) {
      NestedField old = then.asStruct().field(column.name());
      if (old != null && old.fieldId() != column.fieldId()) {
        throw cannotAudit(
            "column %s of %s has since been replaced by another"
                .formatted(column.name(), input.name()));
      }
    }
  }

  private void requireSnapshots() {
    Map<String, @Nullable Long> needed = new LinkedHashMap<>();
    progress.inputs().forEach((input, at) -> needed.put(input, at.snapshot()));
    needed.put(name, table.currentSnapshot().snapshotId());
    needed.forEach(
        (each, snapshot) -> {
          if (snapshot != null
              && Catalogs.find(catalog, each).map(now -> now.snapshot(snapshot)).isEmpty()) {
            throw cannotAudit(
                "snapshot %d of %s has expired, or that table was dropped"
                    .formatted(snapshot, each));
          }
        });
  }

  private RefusedException cannotAudit(String because) {
    return new RefusedException(
        "View %s cannot be audited, because %s. Let `tidewater run` catch up, and audit it again."
            .formatted(name, because));
  }

  /** Equal for columns that differ only in their field ids. */
  private static Type shapeOf(Schema columns) {
    return TypeUtil.assignFreshIds(columns.asStruct(), new AtomicInteger()::incrementAndGet);
  }
}
