package io.tidewater.jobs.unchanged;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.ForwardingFormat;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.sinks.EvolvedRows;
import io.tidewater.sinks.model.TableColumns;
import java.util.Objects;
import java.util.function.Function;
import org.apache.iceberg.Schema;

/**
 * Decodes a change log, and deals with what PostgreSQL leaves out of it and a writer cannot fill
 * in: values across a change of key, large values that arrive as null, and a delete's columns.
 *
 * @param declared the columns of the format's rows, with the table's field ids
 * @param known the same, and those that the table had gained when the job started
 */
public record CompletingFormat(
    RecordFormat format,
    ChangeTopics topics,
    TableAccess table,
    Schema declared,
    Schema known,
    Reader reader)
    implements ForwardingFormat {
  /** Who reads the records. */
  public enum Reader {
    LIVE,
    /** The live job has judged the nulls of its records. */
    REPAIR,
    REPLAY,
    /** It reads each partition from its start, and takes nothing for granted from the table. */
    AUDIT
  }

  /** For the table as it is now. The format itself, unless its rows are Debezium's. */
  public static RecordFormat around(
      RecordFormat format,
      Pipeline pipeline,
      RowColumns rows,
      Encoding values,
      TableAccess table,
      Reader reader) {
    ChangeLog log = rows.shape().changeLog();
    if (log == null || log.tool() != ChangeLog.Tool.DEBEZIUM || log.use().isAggregated()) {
      return format;
    }
    ChangeTopics topics = ChangeTopics.of(pipeline, rows.shape(), values, table);
    Schema declared = rows.schema();
    Schema known = table.with(new StoredRowReader(topics, declared)::columns);
    return new CompletingFormat(format, topics, table, declared, known, reader);
  }

  @Override
  public Decoder newDecoder() {
    return newDecoder(
        row ->
            table.with(
                now -> {
                  Schema named = Objects.requireNonNull(now.schemas().get(row.schema()));
                  Schema known = new TableColumns(named, now.properties(), declared).known();
                  return new EvolvedRows(declared, declared, known).columns();
                }));
  }

  /** A decoder for a format whose rows do not name the table's schemas. */
  public CompletingDecoder newDecoder(Function<Decoded.Row, Schema> schemas) {
    return new CompletingDecoder(this, new DecoderContext(this, schemas));
  }
}
