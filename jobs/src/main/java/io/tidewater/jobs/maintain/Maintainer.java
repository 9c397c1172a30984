package io.tidewater.jobs.maintain;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.catalog.Catalog;

/** Rounds of upkeep over a pipeline's tables, without Flink or Kafka. For one thread at a time. */
public interface Maintainer {
  /**
   * Does a round, or as much of it as comes before an interrupt. Tables that do not exist are
   * passed over. One that fails keeps no other from its turn: the failure is thrown at the end.
   */
  void round(Effort effort, Consumer<Outcome> outcomes);

  /** Says which tables to maintain, in a form that can go to a task. */
  interface Factory extends Serializable {
    /** The scratch directory takes what does not fit in memory while rows are sorted. */
    Maintainer open(Catalog catalog, Path scratch);
  }

  /** For a pipeline with one table. */
  static Factory of(Pipeline pipeline) {
    return new Maintenance.Tables(
        Maintenance.tablesOf(pipeline), pipeline.maintenance().orphanAge());
  }

  /** For a view. */
  static Factory of(ViewPipeline view) {
    return new Maintenance.Tables(List.of(view.table().name()), view.maintenance().orphanAge());
  }

  /** For a pipeline with many tables, including those that appear later. */
  static Factory of(TableSet set) {
    return new ManyTablesMaintenance.Tables(set);
  }
}
