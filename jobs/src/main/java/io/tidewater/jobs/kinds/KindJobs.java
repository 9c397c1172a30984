package io.tidewater.jobs.kinds;

import io.tidewater.jobs.decoding.RowAddress;
import io.tidewater.jobs.history.HistoryJob;
import io.tidewater.jobs.ingest.IngestJob;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.rollup.RollupJob;
import io.tidewater.jobs.upsert.UpsertJob;
import io.tidewater.jobs.wiring.JobTopics;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.jobs.wiring.RowsSink;
import io.tidewater.jobs.wiring.TableJob;
import io.tidewater.sinks.TableSink;

/** The live job and the sink of each kind of target. */
public final class KindJobs {
  private KindJobs() {}

  /** The job that reads the source topics. */
  public static TableJob live(
      PreparedTables tables, JobTopics topics, RunOptions.OpenWindows openWindows) {
    return tables
        .pipeline()
        .target()
        .kind()
        .match(
            ingest -> IngestJob.of(tables, topics),
            upsert -> UpsertJob.of(tables, topics),
            rollup -> RollupJob.of(tables, topics, rollup.spec(), openWindows),
            history -> HistoryJob.of(tables, topics, history));
  }

  /** The sink through which another job writes decoded rows, just as the live job does. */
  public static TableSink rowsSink(
      PreparedTables tables, JobTopics topics, String job, RowsSink.Search search) {
    RowsSink sink = new RowsSink(tables, topics, job, search);
    return sink.target()
        .kind()
        .match(
            ingest -> IngestJob.sink(sink),
            upsert -> UpsertJob.sink(sink),
            rollup -> RollupJob.eventsSink(sink),
            history -> HistoryJob.sink(sink, history));
  }

  /** The same, for the records of a side topic, whose rows may be in the table already. */
  public static TableSink rowsSink(
      PreparedTables tables, JobTopics topics, String job, RowAddress address) {
    return rowsSink(
        tables,
        topics,
        job,
        address.mayBeInAnyPartition()
            ? RowsSink.Search.WHOLE_TABLE
            : RowsSink.Search.OWN_PARTITION);
  }
}
