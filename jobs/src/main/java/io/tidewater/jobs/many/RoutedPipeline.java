package io.tidewater.jobs.many;

import io.tidewater.jobs.decoding.InferredColumns;
import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.KafkaAccess;
import org.apache.iceberg.catalog.Catalog;

/** One table of many, whose file has its connections already. */
public final class RoutedPipeline extends ConnectedPipeline {
  private final Catalog catalog;

  public RoutedPipeline(PipelineFile file, Catalog catalog) {
    super(file);
    this.catalog = catalog;
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public KafkaAccess kafka() {
    return pipeline().kafka();
  }

  /** Takes the columns of a record that the source may no longer have. False if it gives none. */
  boolean resolveColumnsFrom(KafkaRecord record) throws UnavailableException {
    InferredColumns.inRecord(pipeline(), record).ifPresent(this::takeColumns);
    return hasColumns();
  }
}
