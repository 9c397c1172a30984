package io.tidewater.jobs.decoding;

import io.tidewater.jobs.changelog.RepeatedSnapshotGuard;
import io.tidewater.jobs.changelog.StoredPositions;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.protobuf.TableNumbers;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.jobs.table.columns.ExistingColumns;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.jobs.unchanged.CompletingDecoder;
import io.tidewater.jobs.unchanged.CompletingFormat;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.format.internal.evolution.EvolutionRules;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.internal.table.RowGuard;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.kafka.common.TopicPartition;

/**
 * Decodes records as the pipeline's job does, and never alters the table. For use by one thread.
 */
public final class ReadOnlyDecoder {
  private final PipelineFormats formats;
  private final ExistingColumns columns;
  private final RecordFormat.Decoder decoder;
  private final String foremost;
  private final Map<TopicPartition, PartitionMemory> memories = new HashMap<>();

  /**
   * For the table that takes the decoded rows.
   *
   * @throws InputException if the pipeline could not start, or has a column that the table lacks
   */
  public ReadOnlyDecoder(Pipeline pipeline, Table table) {
    PipelineFormats.requireReady(pipeline);
    TableAccess access = new Loaded(table);
    try {
      formats = PipelineFormats.of(pipeline, table, access);
    } catch (IllegalArgumentException e) {
      throw new InputException(
          "The table does not have the pipeline file's columns yet; run the pipeline first. "
              + e.getMessage());
    }
    RowColumns rows = formats.rows();
    EvolutionRules latitude =
        new EvolutionRules(
            pipeline.target().evolution().columns() == Pipeline.ColumnOrigin.FILE,
            pipeline.target().kind().aggregatedColumns().all(),
            TableUtil.formatVersion(table) >= 3);
    foremost = StoredPositions.foremostMemory(table);
    columns = new ExistingColumns(table, rows);
    RecordFormat format =
        RowGuard.of(table.spec(), rows.schema())
            .around(
                PipelineFormats.input(pipeline, rows.shape(), TableNumbers.asOf(table))
                    .evolving(columns, latitude));
    RecordFormat guarded =
        RepeatedSnapshotGuard.around(
            format,
            pipeline,
            access,
            rows.schema(),
            RepeatedSnapshotGuard.AddedColumns.BEFORE_TIDEWATERS);
    decoder =
        CompletingFormat.around(
                    guarded,
                    pipeline,
                    rows,
                    PipelineFormats.values(pipeline),
                    access,
                    CompletingFormat.Reader.AUDIT)
                instanceof CompletingFormat completing
            ? completing.newDecoder(columns::schemaOf)
            : guarded.newDecoder();
  }

  /** Decodes a partition's next record. One that needs a column which the table lacks is dead. */
  public Decoded decode(KafkaRecord record) {
    PartitionMemory memory =
        memories.compute(
            new TopicPartition(record.topic(), record.partition()),
            (partition, last) ->
                last == null ? PartitionMemory.inTurn("", () -> foremost) : last.next());
    return decoder.decode(record.with(memory));
  }

  /** Whether a job may have refused this row for what it knew of the key's earlier versions. */
  public boolean restsOnEarlierVersions(Decoded.Row row) {
    return decoder instanceof CompletingDecoder completing
        && completing.restsOnEarlierVersions(row);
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
    return formats.fingerprint().equals(replay.notes().get(ProgressKeys.DECODING));
  }

  private record Loaded(Table table) implements TableAccess {
    @Override
    public <T> T with(Function<Table, T> work) {
      return work.apply(table);
    }
  }
}
