package io.tidewater.jobs.cluster;

import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.nio.file.Path;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** The catalog and brokers that a pipeline file names. */
final class ClusterAccess implements AutoCloseable {
  private final Path path;
  private final PipelineSettings settings;
  private @Nullable OpenCatalog open;

  ClusterAccess(Path path, PipelineSettings settings) {
    this.path = path;
    this.settings = settings;
  }

  Catalog catalog() {
    if (open == null) {
      open = Catalogs.open(settings.catalog());
    }
    return open.catalog();
  }

  KafkaAccess kafka() {
    if (settings.brokers().isEmpty()) {
      throw new RefusedException(
          path + " has no source.brokers, and a cluster has no embedded broker.");
    }
    return settings.kafka();
  }

  /** Closes the catalog, which opens again when it is next needed. */
  @Override
  public void close() {
    OpenCatalog closing = open;
    open = null;
    if (closing != null) {
      closing.close();
    }
  }
}
