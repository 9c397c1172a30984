package io.tidewater.jobs;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.ExistingColumns;
import io.tidewater.jobs.table.PartitionGuard;
import io.tidewater.jobs.table.RowColumns;
import io.tidewater.jobs.table.TableAccess;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.input.Latitude;
import io.tidewater.sinks.progress.Progress;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;

/**
 * Decodes records as the pipeline's job does, and never alters the table. For use by one thread.
 */
public final class Rereading {
  private final Formats formats;
  private final ExistingColumns columns;
  private final RecordFormat.Decoder decoder;

  /**
   * For the table that takes the decoded rows.
   *
   * @throws InputException if the pipeline could not start, or has a column that the table lacks
   */
  public Rereading(Pipeline pipeline, Table table) {
    Jobs.requireReady(pipeline);
    TableAccess access = new Loaded(table);
    try {
      formats = Formats.of(pipeline, table, access);
    } catch (IllegalArgumentException e) {
      throw new InputException(
          "The table does not have the pipeline file's columns yet; run the pipeline first. "
              + e.getMessage());
    }
    RowColumns rows = formats.rows();
    Latitude latitude =
        new Latitude(
            pipeline.evolution().columns() == Pipeline.ColumnOrigin.FILE,
            pipeline.rollup() == null ? Set.of() : pipeline.rollup().spec().columnsUsed(),
            TableUtil.formatVersion(table) >= 3);
    columns = new ExistingColumns(table, rows);
    decoder =
        PartitionGuard.of(table.spec(), rows.schema())
            .around(
                Formats.input(pipeline, rows.shape())
                    .after(new StoredPositions(access, rows.schema()))
                    .evolving(columns, latitude))
            .newDecoder();
  }

  /** Decodes a partition's next record. One that needs a column which the table lacks is dead. */
  public Decoded decode(KafkaRecord record) {
    return decoder.decode(record);
  }

  /** The pipeline's own columns, with the table's field ids. A truncate has these. */
  public Schema declared() {
    return formats.rows().schema();
  }

  /** The columns of a row that {@link #decode} gave, with the table's field ids. */
  public Schema schemaOf(Decoded.Row row) {
    return columns.schemaOf(row);
  }

  /** Whether the replay job's latest pass decoded as this does. */
  public boolean decodesLike(Progress replay) {
    return formats.fingerprint().equals(replay.notes().get(Stored.DECODING));
  }

  private record Loaded(Table table) implements TableAccess {
    @Override
    public <T> T with(Function<Table, T> work) {
      return work.apply(table);
    }
  }
}
