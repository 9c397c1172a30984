package io.tidewater.cli.local;

import io.tidewater.cli.broker.BrokerLease;
import io.tidewater.cli.broker.SharedBroker;
import io.tidewater.cli.broker.Stay;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.reach.Reach;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.decoding.InferredColumns;
import io.tidewater.jobs.ownership.TableOwner;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/**
 * A command's pipeline, with the home's catalog and broker standing in where the file names none.
 * What this opens stays open until the command ends.
 */
public final class OpenPipeline {
  private final PipelineFile file;
  private final Invocation invocation;
  private final Reach reach = new Reach(Reach.PATIENCE);
  private final boolean localCatalog;
  private final boolean embeddedBroker;
  private Pipeline pipeline;
  private @Nullable KafkaAccess kafka;
  private @Nullable OpenCatalog catalog;

  public OpenPipeline(PipelineFile file, Invocation invocation) {
    Pipeline fromFile = file.pipeline();
    this.file = file;
    Home home = invocation.home();
    this.invocation = invocation;
    this.embeddedBroker = fromFile.source().brokers().isEmpty();
    this.localCatalog = fromFile.catalog().isEmpty();
    this.pipeline = localCatalog ? fromFile.withCatalog(home.catalog()) : fromFile;
  }

  /** The pipeline with its catalog, and with its brokers once {@link #brokerFor} has returned. */
  public Pipeline pipeline() {
    return pipeline;
  }

  /**
   * Checks that the file's brokers answer, or else starts or borrows the embedded one. Later calls
   * get the same broker, so ask for the longest stay first.
   */
  public KafkaAccess brokerFor(Stay stay) throws IOException, InterruptedException {
    if (kafka == null) {
      if (embeddedBroker) {
        pipeline = pipeline.withBrokers(invocation.embeddedBroker(stay));
      }
      var access = pipeline.kafka();
      reach.broker(access);
      kafka = access;
    }
    return kafka;
  }

  /** The catalog, which has answered at least once. */
  public Catalog catalog() throws InterruptedException {
    return catalog(reach);
  }

  private Catalog catalog(Reach within) throws InterruptedException {
    if (catalog == null) {
      // The local one cannot hang, and on a busy machine should not be taken for dead.
      catalog =
          localCatalog
              ? Catalogs.open(pipeline.catalog())
              : within.catalog(pipeline.catalog(), tableName());
      invocation.<AutoCloseable>closeAtEnd(this::closeCatalog);
    }
    return catalog.catalog();
  }

  private void closeCatalog() {
    OpenCatalog open = catalog;
    catalog = null;
    if (open != null) {
      open.close();
    }
  }

  /** The table as it is now, if it exists. */
  public Optional<Table> table() throws InterruptedException {
    try {
      return Optional.of(catalog().loadTable(tableName()));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }

  /** The table as it is now; the command fails if there is none. */
  public Table existingTable() throws InterruptedException {
    return table()
        .orElseThrow(
            () ->
                CommandException.failed(
                    "Table %s does not exist yet. `tidewater run` creates it."
                        .formatted(pipeline.target().table().name())));
  }

  public boolean hasEmbeddedBroker() {
    return embeddedBroker;
  }

  /**
   * Gives a pipeline whose file has no columns those of its table, or else of its first records.
   * False if there are neither yet.
   */
  public boolean resolveColumns() throws IOException, InterruptedException {
    if (!resolveColumnsFromTable()) {
      brokerFor(Stay.SHORT);
      try {
        InferredColumns.inTopics(pipeline).ifPresent(this::takeColumns);
      } catch (UnavailableException e) {
        throw CommandException.failed(String.valueOf(e.getMessage()), e);
      }
    }
    return hasColumns();
  }

  /** Fails if the table exists and differs from the file. Changes nothing. */
  public void requireTableToFit() throws InterruptedException {
    if (resolveColumnsFromTable()) {
      TableSetup.plan(pipeline, catalog()).requireFit();
    }
  }

  /** Fails if the table holds the offsets of another pipeline. */
  public void requireTableToBeOwn(Stay stay, RunOptions.OnMissing onMissing)
      throws IOException, InterruptedException {
    Optional<TableOwner> rival = TableOwner.rivalOf(pipeline, catalog());
    if (rival.isPresent()) {
      rival.get().requireToBe(pipeline, brokerFor(stay), onMissing);
    }
  }

  /** Where the jobs stand now. */
  public PipelineProgress progress() throws InterruptedException {
    resolveColumnsFromTable();
    return PipelineProgress.read(pipeline, catalog());
  }

  /** The same, but it fails if the catalog takes longer. After a failure it connects afresh. */
  public PipelineProgress progressWithin(Duration patience) throws InterruptedException {
    if (localCatalog) {
      return progress();
    }
    Reach within = new Reach(patience);
    Catalog asked = catalog(within);
    try {
      if (!hasColumns()) {
        within
            .answer(pipeline.catalog(), () -> InferredColumns.inTable(pipeline, asked))
            .ifPresent(this::takeColumns);
      }
      return within.answer(pipeline.catalog(), () -> PipelineProgress.read(pipeline, asked));
    } catch (CommandException e) {
      Reach.abandon(Objects.requireNonNull(catalog));
      catalog = null;
      throw e;
    }
  }

  /** Whether the pipeline has its columns, from the file or as resolved so far. */
  boolean hasColumns() {
    return pipeline.target().evolution().columns() != Pipeline.ColumnOrigin.AWAITED;
  }

  /** As {@link #resolveColumns}, without the broker. */
  public boolean resolveColumnsFromTable() throws InterruptedException {
    if (!hasColumns()) {
      InferredColumns.inTable(pipeline, catalog()).ifPresent(this::takeColumns);
    }
    return hasColumns();
  }

  private void takeColumns(List<Column> columns) {
    pipeline =
        file.withColumns(columns)
            .pipeline()
            .withCatalog(pipeline.catalog())
            .withBrokers(pipeline.source().brokers());
  }

  /** Work that needs the broker. */
  public interface BrokerWork<T> {
    T doWith(KafkaAccess kafka) throws IOException;
  }

  /**
   * Has the embedded broker only for this work, so that a command that waits keeps no other from
   * it.
   */
  public <T> T withBrokerBriefly(BrokerWork<T> work) throws IOException, InterruptedException {
    if (!embeddedBroker) {
      return work.doWith(brokerFor(Stay.SHORT));
    }
    try (BrokerLease lease =
        new SharedBroker(invocation.home(), invocation.terminal()).lease(Stay.SHORT)) {
      return work.doWith(new KafkaAccess(lease.address(), pipeline.source().properties()));
    }
  }

  /**
   * Fails if another command on this home runs the job of this name, and keeps others from
   * starting.
   */
  public void lock(String job) {
    invocation.closeAtEnd(invocation.home().lockPipeline(job));
  }

  /** The same, but says whether it could instead of failing. */
  public boolean tryLock(String job) {
    return invocation.home().tryLockPipeline(job).map(invocation::closeAtEnd).isPresent();
  }

  private TableIdentifier tableName() {
    return TableIdentifier.parse(pipeline.target().table().name());
  }
}
