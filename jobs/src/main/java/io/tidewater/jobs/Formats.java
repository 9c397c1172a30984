package io.tidewater.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.json.JsonFormat;
import io.tidewater.watermarks.FutureGuard;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Table;

/**
 * How a pipeline's records are decoded.
 *
 * @param live for the source topics
 * @param side for records that come back from a side topic
 * @param fingerprint changes with anything that could give a record another fate
 */
record Formats(RecordFormat live, RecordFormat side, String fingerprint) {

  /** For the table that the decoded rows go to. */
  static Formats of(Pipeline pipeline, Table table) {
    Set<String> required = new TreeSet<>(TableSetup.requiredColumns(table));
    if (pipeline.rollup() != null) {
      required.addAll(pipeline.rollup().spec().dedupeBy());
    }
    RowShape rows = pipeline.rows();
    Duration maxFuture = pipeline.eventTime().maxFuture();
    RecordFormat live =
        PartitionGuard.around(
            new JsonFormat(rows.requiring(required), new FutureGuard(maxFuture)), table.spec());
    String description =
        List.of(rows, required, maxFuture, pipeline.tombstoneRetention(), table.spec()).toString();
    return new Formats(
        live,
        rows.deletes() == null ? live : new YoungerThan(pipeline.tombstoneRetention(), live),
        UUID.nameUUIDFromBytes(description.getBytes(UTF_8)).toString());
  }

  /** An older record could bring back a row whose tombstone has been dropped. */
  private record YoungerThan(Duration retention, RecordFormat format) implements RecordFormat {
    @Override
    public RowType rowType() {
      return format.rowType();
    }

    @Override
    public Decoder newDecoder() {
      Decoder decoder = format.newDecoder();
      return record ->
          record.timestamp() >= 0
                  && record.timestamp() < System.currentTimeMillis() - retention.toMillis()
              ? new Decoded.Ignored("too-old")
              : decoder.decode(record);
    }
  }
}
