package io.tidewater.jobs.backfill;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.jobs.changelog.StoredPositions;
import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.table.columns.StoredTypes;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.format.internal.envelope.EnvelopeLayout;
import io.tidewater.operators.format.internal.select.FieldCondition;
import io.tidewater.operators.format.internal.select.Selection;
import io.tidewater.operators.input.InputFormat;
import io.tidewater.operators.internal.routing.FieldMatch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Decodes a backfill's records under the pipeline's rules. For use by one thread. */
final class BackfillDecoder {
  private static final JsonFactory JSON = new JsonFactory();

  /** A record as it was decoded, which for a plain row of a change log is in an envelope. */
  record Result(KafkaRecord record, Decoded decoded) {}

  private final RecordFormat.Decoder decoder;

  /** For rows that no connector wrote, in which digits in quotes are never base64. */
  private final RecordFormat.Decoder ofPlainRows;

  private final EnvelopeLayout envelope;
  private final boolean isChangeLog;
  private final boolean isOfTable;
  private final String op;
  private final PartitionMemory stream;

  /** It changes the table's columns as the pipeline allows. */
  BackfillDecoder(PreparedTables tables, Table rowsTable, @Nullable Table source) {
    this(
        tables,
        rowsTable,
        source,
        tables.formats().rows().shape(),
        input ->
            PipelineFormats.evolving(
                input, tables.pipeline(), tables.formats().rows(), rowsTable, tables.rows()));
  }

  private BackfillDecoder(
      PreparedTables tables,
      Table rowsTable,
      @Nullable Table source,
      RowShape declared,
      Function<InputFormat, RecordFormat> formats) {
    Pipeline pipeline = tables.pipeline();
    this.isChangeLog = pipeline.source().format().isChangeLog();
    this.isOfTable = source != null;
    this.stream = PartitionMemory.beside(StoredPositions.foremostMemory(rowsTable));
    // Rollups and histories pass over some rows of a snapshot.
    this.op = pipeline.target().isDerived() ? "c" : "r";
    Encoding values = DumpEncoding.of(pipeline, isOfTable);
    BiFunction<RowShape, Selection, RecordFormat.Decoder> decoders =
        (each, records) ->
            formats
                .apply(
                    PipelineFormats.input(pipeline, each, values)
                        .taking(records)
                        .keyedByKafka(false))
                .newDecoder();
    RowShape shape = shapeFor(declared, source);
    this.decoder = decoders.apply(shape, selectionFor(pipeline.target(), source));
    ChangeLog log = shape.changeLog();
    this.envelope = EnvelopeLayout.of(log == null ? ChangeLog.Tool.DEBEZIUM : log.tool());
    RowShape wrapped =
        log == null ? shape : shape.withChangeLog(log.writtenBy(ChangeLog.Tool.DEBEZIUM));
    this.ofPlainRows = decoders.apply(wrapped.reading(Column::withDigits), Selection.ALL);
  }

  /** One that leaves the table's columns as they are. */
  static BackfillDecoder readOnly(PreparedTables tables, Table rowsTable, @Nullable Table source) {
    return new BackfillDecoder(
        tables,
        rowsTable,
        source,
        tables.formats().rows().shape().ignoringUnknownFields(),
        input -> input);
  }

  Result decode(KafkaRecord loaded, long committedAt) {
    KafkaRecord record = loaded.with(stream);
    byte[] value = record.value();
    if (!isChangeLog || value == null) {
      return new Result(record, decoder.decode(record));
    }
    if (!isOfTable) {
      Decoded asEnvelope = decoder.decode(record);
      // A plain row names no source table, so it matches nothing.
      boolean mayBePlain =
          asEnvelope instanceof Decoded.Dead
              || asEnvelope.equals(new Decoded.Ignored(FieldMatch.NOT_TAKEN));
      if (!mayBePlain || !isPlainRow(value)) {
        return new Result(record, asEnvelope);
      }
    }
    KafkaRecord read =
        new KafkaRecord(
            record.topic(),
            record.partition(),
            record.offset(),
            record.epoch(),
            record.timestamp(),
            record.key(),
            inEnvelope(value, committedAt),
            stream,
            record.headers());
    return new Result(read, ofPlainRows.decode(read));
  }

  /**
   * A table has the columns' own names and types. No old record needs a Kafka timestamp to sort
   * lowest.
   */
  private static RowShape shapeFor(RowShape declared, @Nullable Table source) {
    RowShape shape =
        source == null
            ? declared
            : TableComputation.of(declared, source.schema())
                .reading(
                    column ->
                        (source.schema().asStruct().field(column.name()) == null
                                ? column
                                : new Column(
                                    column.name(),
                                    column.type(),
                                    List.of(column.name()),
                                    column.options()))
                            .readFrom(StoredTypes.readable(source.schema())));
    return new RowShape(
        shape.columns(),
        shape.unknownFields(),
        shape.eventTime(),
        shape.key(),
        shape.orderBy().stream()
            .filter(name -> !name.equals(SystemColumns.TIMESTAMP.name()))
            .toList(),
        shape.required(),
        shape.deletes(),
        shape.privacy(),
        shape.changeLog(),
        shape.computation(),
        shape.isPartial());
  }

  /** A table that lacks a condition's field is taken to hold only rows that met it. */
  private static Selection selectionFor(Target target, @Nullable Table source) {
    List<FieldCondition> conditions = new ArrayList<>();
    for (FieldCondition condition : target.selection().conditions()) {
      if (source == null
          || source.schema().caseInsensitiveFindField(String.join(".", condition.field()))
              != null) {
        conditions.add(condition);
      }
    }
    // No other table reports what a backfill cannot read.
    return new Selection(conditions, true);
  }

  /** Debezium's, whatever the source's is. With no log position, it loses to every change. */
  private byte[] inEnvelope(byte[] row, long committedAt) {
    ByteArrayOutputStream envelope = new ByteArrayOutputStream();
    envelope.writeBytes(
        ("{\"op\":\""
                + op
                + "\",\"source\":{\"ts_ms\":"
                + Math.max(0, committedAt)
                + "},\"after\":")
            .getBytes(UTF_8));
    envelope.writeBytes(row);
    envelope.write('}');
    return envelope.toByteArray();
  }

  /** Whether it is one whole object, and no attempt at an envelope. */
  private boolean isPlainRow(byte[] value) {
    Set<String> names = new HashSet<>();
    try (JsonParser parser = JSON.createParser(value)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return false;
      }
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        names.add(name);
        parser.nextToken();
        parser.skipChildren();
      }
      return parser.nextToken() == null
          && !names.containsAll(Set.of("schema", "payload"))
          && !(envelope.fits(names)
              && (names.contains(envelope.after())
                  || !Collections.disjoint(names, envelope.beforeAmong(names))));
    } catch (IOException notJson) {
      return false;
    }
  }
}
