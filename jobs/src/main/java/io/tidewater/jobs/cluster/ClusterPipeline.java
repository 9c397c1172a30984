package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** A pipeline on a cluster, whose file names all of its connections. */
final class ClusterPipeline extends ConnectedPipeline implements AutoCloseable {
  private final Path path;
  private @Nullable OpenCatalog open;

  ClusterPipeline(Path path, PipelineFile file) {
    super(file);
    this.path = path;
  }

  @Override
  public Catalog catalog() {
    if (open == null) {
      open = Catalogs.open(pipeline().catalog());
    }
    return open.catalog();
  }

  @Override
  public KafkaAccess kafka() {
    if (pipeline().source().brokers().isEmpty()) {
      throw new RefusedException(
          path + " has no source.brokers, and a cluster has no embedded broker.");
    }
    return pipeline().kafka();
  }

  /**
   * Asks as {@link ClusterEnvironment#prepare} does, and closes the catalog after each attempt. So
   * the next one connects afresh, and no connection stays open while this program waits for its
   * job.
   */
  <T> T ask(ClusterEnvironment cluster, JobHost.Query<T> query)
      throws IOException, InterruptedException {
    return cluster.prepare(
        () -> {
          try (ClusterPipeline unused = this) {
            return query.ask();
          }
        });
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
