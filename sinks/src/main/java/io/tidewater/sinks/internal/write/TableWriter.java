package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.progress.Advance;
import java.util.List;
import org.apache.flink.table.data.RowData;

/** One of a sink's parallel writers. It keeps no state that a restart would need. */
public interface TableWriter extends AutoCloseable {

  /** Which writer this is, of how many. */
  record Share(int writer, int writers) {}

  /** Opens a writer. A keyed one builds its index from the table before this returns. */
  static TableWriter open(SinkTables tables, SinkLayout layout, WriterLimits limits, Share share) {
    return layout.isKeyed()
        ? new KeyedWriter(tables, layout, limits, share)
        : new AppendWriter(tables, layout, limits, share);
  }

  /** Takes a row, which the caller may reuse afterwards. For the schema, see {@code RowForms}. */
  void upsert(RowData row, int schema);

  /** Takes a row that does not carry the columns at these positions. */
  void partial(RowData row, int schema, List<Integer> absent);

  /** Takes a delete, of which only the key and version columns are read. */
  void delete(RowData row, int schema);

  /**
   * Takes a patch, and rejects it, in this call or a later one, if its key has no previous version.
   */
  void patch(RowData row, int schema, List<Integer> unchanged, PatchSender sender);

  /** Deletes all rows up to a version, which is given as a row of the declared schema. */
  void truncate(RowData version);

  /** Writes what waits. No patch so far is rejected after this. */
  void flush();

  /** Closes the files, and hands over everything since the last cut. */
  BatchPart cut(Advance advance);

  /** For a writer that is not cut while it is idle: lets it notice an erasure. */
  default void rest() {}

  long indexBytes();

  /** About how much heap its waiting rows and open files take. */
  long heldBytes();

  /** Gives back the memory that it keeps for the next part. Call it right after a cut. */
  void release();

  /** Deletes the files that were not handed over. */
  @Override
  void close();
}
