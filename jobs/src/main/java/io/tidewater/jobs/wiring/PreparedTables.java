package io.tidewater.jobs.wiring;

import io.tidewater.jobs.bans.PipelineBans;
import io.tidewater.jobs.changelog.SourceTables;
import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.decoding.RowAddress;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.publish.PublishChecks;
import io.tidewater.jobs.savepoint.StateLabelOperator;
import io.tidewater.jobs.savepoint.TableId;
import io.tidewater.jobs.table.Redefinition;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.access.TableRef;
import io.tidewater.sinks.SourceRule;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's tables, once they exist and fit its file, with what jobs need to know of them.
 * Preparing them is the step before a job is wired, so that a fault in a table shows at once.
 *
 * @param output the table that users read
 * @param rows where decoded rows go: a rollup's events, a history's changes, or else the output
 * @param partitionColumns the decoded columns that partition that table
 * @param indexDirectory local disk for the sinks' key index; null for the temporary directory
 */
public record PreparedTables(
    Pipeline pipeline,
    TableRef output,
    TableRef rows,
    PipelineFormats formats,
    List<String> partitionColumns,
    Optional<SourceRule> sourceRule,
    TableId outputId,
    TableId rowsId,
    @Nullable Path indexDirectory) {

  /**
   * Creates the tables, or adopts those that exist.
   *
   * @throws TableMismatchException if one does not fit; nothing is then changed
   */
  public static PreparedTables prepare(
      Pipeline pipeline, Redefinition redefinition, @Nullable Path indexDirectory) {
    PipelineFormats.requireReady(pipeline);
    TableRef output = new TableRef(pipeline.connections(), pipeline.target().output().name());
    TableRef rows = new TableRef(pipeline.connections(), pipeline.target().rowsTable().name());
    try (OpenCatalog open = output.openCatalog()) {
      TableSetup.plan(pipeline, open.catalog(), redefinition).apply();
      Table table = rows.loadFrom(open);
      PipelineFormats formats = PipelineFormats.of(pipeline, open.catalog(), table, rows);
      takeOnBans(pipeline, open.catalog(), table, formats.rows().schema());
      return new PreparedTables(
          pipeline,
          output,
          rows,
          formats,
          table.spec().fields().stream()
              .map(field -> formats.rows().schema().asStruct().field(field.sourceId()))
              .filter(Objects::nonNull)
              .map(NestedField::name)
              .toList(),
          SourceTables.of(pipeline, table.properties()),
          TableId.in(open.catalog(), output.name()),
          TableId.in(open.catalog(), rows.name()),
          indexDirectory);
    }
  }

  /** The columns of the decoded rows, with the table's field ids. */
  public Schema rowColumns() {
    return formats.rows().schema();
  }

  /** Where the pipeline's jobs stand now. */
  public PipelineProgress progress() {
    try (OpenCatalog open = output.openCatalog()) {
      return PipelineProgress.read(pipeline, open.catalog());
    }
  }

  /** How a record's row is looked for, now and when earlier jobs wrote theirs. */
  public RowAddress rowAddress() {
    return rows.with(table -> new RowAddress(formats.rows(), table));
  }

  /** What labels this job's Flink state with these tables. */
  public StateLabelOperator label(String job) {
    return new StateLabelOperator(pipeline, job, outputId, rowsId);
  }

  /** Starts on a sink that stores this job's progress in one of the tables. */
  public TableSinkBuilder sink(TableRef table, String job) {
    TableSinkBuilder sink =
        TableSink.builder(table.connections()::catalog, table.name())
            .progressName(job)
            .secret(pipeline.connections()::secret);
    return indexDirectory == null ? sink : sink.indexDirectory(indexDirectory);
  }

  /** Makes a sink that commits to the output apply the file's checks before publishing. */
  public TableSinkBuilder withPublishChecks(TableSinkBuilder sink) {
    Pipeline.Publish checks = pipeline.target().publish();
    return checks == null
        ? sink
        : sink.gate(new PublishChecks(checks, List.copyOf(pipeline.source().topics())));
  }

  /**
   * Bans what was erased from all tables of the pipeline. A new table is refused only once the live
   * job has marked it, or no erasure could find it. One that a text names gets its bans then too,
   * since they make a snapshot, and it would be taken for somebody else's.
   */
  private static void takeOnBans(Pipeline pipeline, Catalog catalog, Table table, Schema columns) {
    boolean isNew = table.currentSnapshot() == null;
    Target target = pipeline.target();
    if (!isNew || target.matches().stream().noneMatch(Target.Match::namesTable)) {
      PipelineBans.of(pipeline)
          .flatMap(
              bans -> bans.imposeOn(catalog, target.rowsTable().name(), target.rows(), columns))
          .filter(refusal -> !isNew)
          .ifPresent(
              refusal -> {
                throw refusal;
              });
    }
  }
}
