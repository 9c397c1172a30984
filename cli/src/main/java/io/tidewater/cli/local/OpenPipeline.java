package io.tidewater.cli.local;

import io.tidewater.cli.broker.BrokerLease;
import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.broker.SharedBroker;
import io.tidewater.cli.connection.ConnectionCheck;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.decoding.InferredColumns;
import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.io.IOException;
import java.time.Duration;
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
public final class OpenPipeline extends ConnectedPipeline {

  private final Invocation invocation;
  private final ConnectionCheck reach = new ConnectionCheck(ConnectionCheck.PATIENCE);
  private final boolean localCatalog;
  private final boolean embeddedBroker;
  private LeaseTerm term = LeaseTerm.SHORT;
  private @Nullable KafkaAccess kafka;
  private @Nullable OpenCatalog catalog;

  public OpenPipeline(PipelineFile file, Invocation invocation) {
    super(file);
    Pipeline fromFile = file.pipeline();
    Home home = invocation.home();
    this.invocation = invocation;
    this.embeddedBroker = fromFile.source().brokers().isEmpty();
    this.localCatalog = fromFile.catalog().isEmpty();
    if (localCatalog) {
      useCatalog(home.catalog());
    }
  }

  /** Says for how long {@link #kafka} is to keep the embedded broker. The default is short. */
  void needBrokerFor(LeaseTerm term) {
    this.term = term;
  }

  @Override
  public KafkaAccess kafka() throws IOException, InterruptedException {
    return brokerFor(term);
  }

  /**
   * Checks that the file's brokers answer, or else starts or borrows the embedded one. Later calls
   * get the same broker, so ask for the longest term first.
   */
  public KafkaAccess brokerFor(LeaseTerm term) throws IOException, InterruptedException {
    if (kafka == null) {
      if (embeddedBroker) {
        useBrokers(invocation.embeddedBroker(term));
      }
      var access = pipeline().kafka();
      reach.broker(access);
      kafka = access;
    }
    return kafka;
  }

  /** The catalog, which has answered at least once. */
  @Override
  public Catalog catalog() throws InterruptedException {
    return catalog(reach);
  }

  private Catalog catalog(ConnectionCheck within) throws InterruptedException {
    if (catalog == null) {
      // The local one cannot hang, and on a busy machine should not be taken for dead.
      catalog =
          localCatalog
              ? Catalogs.open(pipeline().catalog())
              : within.catalog(pipeline().catalog(), tableName());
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
                        .formatted(pipeline().target().table().name())));
  }

  public boolean hasEmbeddedBroker() {
    return embeddedBroker;
  }

  /**
   * As {@link #progress}, but it fails if the catalog takes longer. After a failure it connects
   * afresh.
   */
  public PipelineProgress progressWithin(Duration patience) throws InterruptedException {
    if (localCatalog) {
      return progress();
    }
    ConnectionCheck within = new ConnectionCheck(patience);
    Catalog asked = catalog(within);
    try {
      if (!hasColumns()) {
        within
            .answer(pipeline().catalog(), () -> InferredColumns.inTable(pipeline(), asked))
            .ifPresent(this::takeColumns);
      }
      return within.answer(pipeline().catalog(), () -> PipelineProgress.read(pipeline(), asked));
    } catch (CommandException e) {
      ConnectionCheck.abandon(Objects.requireNonNull(catalog));
      catalog = null;
      throw e;
    }
  }

  /** Work that needs the broker. */
  public interface BrokerWork<T> {
    T doWith(KafkaAccess kafka) throws IOException;
  }

  /**
   * Leases the embedded broker only for this work, so that a waiting command does not block others.
   */
  public <T> T withBrokerBriefly(BrokerWork<T> work) throws IOException, InterruptedException {
    if (!embeddedBroker) {
      return work.doWith(brokerFor(LeaseTerm.SHORT));
    }
    try (BrokerLease lease =
        new SharedBroker(invocation.home(), invocation.terminal()).lease(LeaseTerm.SHORT)) {
      return work.doWith(new KafkaAccess(lease.address(), pipeline().source().properties()));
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
    return TableIdentifier.parse(pipeline().target().table().name());
  }
}
