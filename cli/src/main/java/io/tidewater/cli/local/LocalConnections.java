package io.tidewater.cli.local;

import io.tidewater.cli.broker.BrokerLease;
import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.broker.SharedBroker;
import io.tidewater.cli.connection.ConnectionCheck;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * A command's catalog and brokers, with the home's standing in where the pipeline file names none.
 * What this opens stays open until the command ends.
 */
public final class LocalConnections {
  private final Invocation invocation;
  private final PipelineSettings file;
  private final TableIdentifier probe;
  private final Map<String, String> catalogProperties;
  private final ConnectionCheck reach = new ConnectionCheck(ConnectionCheck.PATIENCE);
  private LeaseTerm term = LeaseTerm.SHORT;
  private String brokers;
  private @Nullable KafkaAccess kafka;
  private @Nullable OpenCatalog catalog;

  /** The catalog shows that it answers by being asked for the given table. */
  LocalConnections(PipelineSettings file, String table, Invocation invocation) {
    Home home = invocation.home();
    this.invocation = invocation;
    this.file = file;
    this.probe = TableIdentifier.parse(table);
    this.catalogProperties = file.catalog().isEmpty() ? home.catalog() : file.catalog();
    this.brokers = file.brokers();
  }

  public boolean hasEmbeddedBroker() {
    return file.readsKafka() && file.brokers().isEmpty();
  }

  boolean hasLocalCatalog() {
    return file.catalog().isEmpty();
  }

  Map<String, String> catalogProperties() {
    return catalogProperties;
  }

  /** Empty until the embedded broker has been asked for. */
  String brokers() {
    return brokers;
  }

  /** Says for how long {@link #kafka} is to keep the embedded broker. The default is short. */
  void needBrokerFor(LeaseTerm newTerm) {
    this.term = newTerm;
  }

  KafkaAccess kafka() throws IOException, InterruptedException {
    return brokerFor(term);
  }

  /**
   * Checks that the file's brokers answer, or else starts or borrows the embedded one. Later calls
   * get the same broker, so ask for the longest term first.
   */
  public KafkaAccess brokerFor(LeaseTerm wanted) throws IOException, InterruptedException {
    if (kafka == null) {
      if (hasEmbeddedBroker()) {
        brokers = invocation.embeddedBroker(wanted);
      }
      var access = new KafkaAccess(brokers, file.connections()::kafka);
      reach.broker(access);
      kafka = access;
    }
    return kafka;
  }

  /** The catalog, which has answered at least once. */
  Catalog catalog() throws InterruptedException {
    return catalog(reach);
  }

  Catalog catalog(ConnectionCheck within) throws InterruptedException {
    if (catalog == null) {
      // The local one cannot hang, and on a busy machine should not be taken for dead.
      catalog =
          hasLocalCatalog()
              ? Catalogs.open(catalogProperties)
              : within.catalog(catalogProperties, probe);
      invocation.<AutoCloseable>closeAtEnd(this::closeCatalog);
    }
    return catalog.catalog();
  }

  /** Asks the catalog, and fails if it takes longer. After such a failure it connects afresh. */
  public <T> T askCatalog(Duration patience, Function<Catalog, T> question)
      throws InterruptedException {
    if (hasLocalCatalog()) {
      return question.apply(catalog());
    }
    var within = new ConnectionCheck(patience);
    Catalog asked = catalog(within);
    try {
      return within.answer(catalogProperties, () -> question.apply(asked));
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
    if (!hasEmbeddedBroker()) {
      return work.doWith(brokerFor(LeaseTerm.SHORT));
    }
    try (BrokerLease lease =
        new SharedBroker(invocation.home(), invocation.terminal()).lease(LeaseTerm.SHORT)) {
      return work.doWith(new KafkaAccess(lease.address(), file.connections()::kafka));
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

  private void closeCatalog() {
    OpenCatalog open = catalog;
    catalog = null;
    if (open != null) {
      open.close();
    }
  }
}
