package io.tidewater.cli.local;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.decoding.InferredColumns;
import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobLauncher;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.Launcher;
import io.tidewater.jobs.maintain.Maintainer;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
public final class OpenPipeline extends ConnectedPipeline implements LocalPipeline {

  private final LocalConnections connections;
  private final boolean isOneOfMany;

  public OpenPipeline(PipelineFile file, Invocation invocation) {
    this(file, null, invocation);
  }

  /** For one table of many, which share these connections. */
  OpenPipeline(PipelineFile file, @Nullable LocalConnections shared, Invocation invocation) {
    super(file);

    this.isOneOfMany = shared != null;
    this.connections =
        shared != null
            ? shared
            : new LocalConnections(
                file.pipeline(), file.pipeline().target().table().name(), invocation);
    if (connections.hasLocalCatalog()) {
      useCatalog(connections.catalogProperties());
    }
  }

  @Override
  public PipelineSettings settings() {
    return pipeline();
  }

  @Override
  public LocalConnections connections() {
    return connections;
  }

  @Override
  public List<String> listedTopics() {
    return pipeline().source().topics();
  }

  @Override
  public Set<Pipeline.Format> formatsOf(String topic) {
    return listedTopics().contains(topic) ? Set.of(pipeline().source().format()) : Set.of();
  }

  @Override
  public JobLauncher launcherOn(JobHost host) {
    return new Launcher(this, host);
  }

  @Override
  public Maintainer maintainer(Path scratch) throws InterruptedException {
    return Maintainer.of(pipeline()).open(catalog(), scratch);
  }

  @Override
  public String destination() {
    return "table " + pipeline().target().table().name();
  }

  @Override
  public String summaryOf(JobRole role) throws InterruptedException {
    PipelineProgress progress = progress();
    if (role == JobRole.LIVE) {
      return StatusText.summary(progress);
    }
    PipelineProgress staged = progress.staged();
    return StatusText.sideJob(role == JobRole.REPAIR ? staged.ofRepair() : staged.ofReplay())
        + "."
        + StatusText.heldBack(progress);
  }

  @Override
  public KafkaAccess kafka() throws IOException, InterruptedException {
    return using(connections.kafka());
  }

  /** As {@link LocalConnections#brokerFor}. */
  public KafkaAccess brokerFor(LeaseTerm term) throws IOException, InterruptedException {
    return using(connections.brokerFor(term));
  }

  /** The catalog, which has answered at least once. */
  @Override
  public Catalog catalog() throws InterruptedException {
    return connections.catalog();
  }

  private KafkaAccess using(KafkaAccess kafka) {
    if (connections.hasEmbeddedBroker()) {
      useBrokers(connections.brokers());
    }
    return kafka;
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
    return existingTable(pipeline().target().table().name());
  }

  /** The same, for any of the tables that its job writes. */
  public Table existingTable(String name) throws InterruptedException {
    return Catalogs.find(catalog(), name)
        .orElseThrow(
            () ->
                CommandException.failed(
                    "Table %s does not exist yet. `tidewater run` creates it.".formatted(name)));
  }

  /** Whether its job writes other tables too. */
  public boolean isOneOfMany() {
    return isOneOfMany;
  }

  public boolean hasEmbeddedBroker() {
    return connections.hasEmbeddedBroker();
  }

  /**
   * As {@link #progress}, but it fails if the catalog takes longer. After a failure it connects
   * afresh.
   */
  public PipelineProgress progressWithin(Duration patience) throws InterruptedException {
    if (!hasColumns()) {
      connections
          .askCatalog(patience, asked -> InferredColumns.inTable(pipeline(), asked))
          .ifPresent(this::takeColumns);
    }
    return connections.askCatalog(patience, asked -> PipelineProgress.read(pipeline(), asked));
  }

  private TableIdentifier tableName() {
    return TableIdentifier.parse(pipeline().target().table().name());
  }
}
