package io.tidewater.jobs.launch;

import io.tidewater.jobs.decoding.InferredColumns;
import io.tidewater.jobs.ownership.TableOwner;
import io.tidewater.jobs.pipeline.InferredShape;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions.OnMissing;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;

/**
 * A pipeline with its catalog and brokers at hand. If its file has no columns or no key, it takes
 * them from its table or its first records, so ask for {@link #pipeline} again after resolving
 * them.
 */
public abstract class ConnectedPipeline {
  private final PipelineFile file;
  private Pipeline pipeline;

  protected ConnectedPipeline(PipelineFile file) {
    this.file = file;
    this.pipeline = file.pipeline();
  }

  /** The catalog, which the caller must not close. */
  public abstract Catalog catalog() throws InterruptedException;

  /** The brokers. Once this has returned, {@link #pipeline} names them too. */
  public abstract KafkaAccess kafka() throws IOException, InterruptedException;

  /** With the columns and connections that have been resolved so far. */
  public final Pipeline pipeline() {
    return pipeline;
  }

  /** Whether the pipeline has its columns and its key, from the file or as resolved so far. */
  public final boolean hasColumns() {
    return !pipeline.target().awaitsColumns();
  }

  /** Takes the table's columns if the file has none. False if there is no table either. */
  public final boolean resolveColumnsFromTable() throws InterruptedException {
    if (!hasColumns()) {
      InferredColumns.inTable(pipeline, catalog()).ifPresent(this::takeColumns);
    }
    return hasColumns();
  }

  /**
   * The same, but without a table it looks at the first records. False if there are none yet.
   *
   * @throws UnavailableException if the schema registry does not answer
   */
  public final boolean resolveColumns()
      throws IOException, InterruptedException, UnavailableException {
    if (!resolveColumnsFromTable()) {
      kafka();
      InferredColumns.inTopics(pipeline, catalog()).ifPresent(this::takeColumns);
    }
    return hasColumns();
  }

  /** Fails if the table exists and differs from the file. Changes nothing. */
  public final void requireTableToFit() throws InterruptedException {
    if (resolveColumnsFromTable()) {
      TableSetup.plan(pipeline, catalog()).requireFit();
    }
  }

  /** Where the jobs stand now. */
  public final PipelineProgress progress() throws InterruptedException {
    resolveColumnsFromTable();
    return PipelineProgress.read(pipeline, catalog());
  }

  /** Fails if the table holds the offsets of another pipeline. */
  final void requireTableToBeOwn(OnMissing onMissing) throws IOException, InterruptedException {
    Optional<TableOwner> rival = TableOwner.rivalOf(pipeline, catalog());
    if (rival.isPresent()) {
      rival.get().requireToBe(pipeline, kafka(), onMissing);
    }
  }

  /** For a file that names no catalog. */
  protected final void useCatalog(Map<String, String> properties) {
    pipeline = pipeline.withCatalog(properties);
  }

  /** For a file that names no brokers. */
  protected final void useBrokers(String brokers) {
    pipeline = pipeline.withBrokers(brokers);
  }

  /** For a file that names its key, or needs none. */
  protected final void takeColumns(List<Column> columns) {
    takeColumns(new InferredShape(columns, List.of()));
  }

  protected final void takeColumns(InferredShape inferred) {
    Pipeline read = file.with(inferred).pipeline();
    // The file's own connections must stay as they are: they may only refer to their secrets.
    if (read.catalog().isEmpty()) {
      read = read.withCatalog(pipeline.catalog());
    }
    pipeline =
        read.source().brokers().isEmpty() ? read.withBrokers(pipeline.source().brokers()) : read;
  }
}
