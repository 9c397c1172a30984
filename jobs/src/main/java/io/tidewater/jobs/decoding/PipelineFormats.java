package io.tidewater.jobs.decoding;

import io.tidewater.jobs.bans.BanningEvolution;
import io.tidewater.jobs.bans.PipelineBans;
import io.tidewater.jobs.changelog.ColumnsAddedOnUpgrade;
import io.tidewater.jobs.changelog.RepeatedSnapshotGuard;
import io.tidewater.jobs.changelog.StoredPositions;
import io.tidewater.jobs.jsonschema.JsonSchemaInput;
import io.tidewater.jobs.keys.KeyEncodings;
import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.formulas.ExpressionTypes;
import io.tidewater.jobs.protobuf.ProtobufEncodings;
import io.tidewater.jobs.protobuf.TableNumbers;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.jobs.table.access.TableRef;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.jobs.table.columns.TableEvolution;
import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.connect.ConnectRows;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.ForwardingFormat;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.debezium.EarlierPositions;
import io.tidewater.operators.format.internal.evolution.Evolution;
import io.tidewater.operators.format.internal.evolution.EvolutionRules;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.input.InputFormat;
import io.tidewater.operators.json.JsonEncoding;
import io.tidewater.sinks.model.TombstoneTable;
import io.tidewater.streams.internal.table.RowGuard;
import io.tidewater.streams.progress.ProgressKeys;
import io.tidewater.watermarks.FutureGuard;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * How a pipeline's records are decoded.
 *
 * @param live for the source topics
 * @param side for records that come back from a side topic
 * @param fingerprint changes with anything that could change how a record is decoded
 */
public record PipelineFormats(
    RowColumns rows, RecordFormat live, RecordFormat side, String fingerprint) {

  /**
   * For the table that the decoded rows go to, which is ready, and the way for tasks to reach it.
   */
  public static PipelineFormats of(
      Pipeline pipeline, Catalog catalog, Table table, TableRef rowsTable) {
    long completeSince =
        pipeline.target().rows().removesRows()
            ? TombstoneTable.completeSince(catalog, rowsTable.name())
            : Long.MIN_VALUE;
    return of(
        pipeline,
        table,
        rowsTable,
        StoredPositions.of(pipeline, rowsTable, values(pipeline)),
        completeSince);
  }

  /** The same, for a reader that goes on from no earlier run. */
  public static PipelineFormats of(Pipeline pipeline, Table table, TableAccess access) {
    return of(pipeline, table, access, EarlierPositions.NONE, Long.MIN_VALUE);
  }

  private static PipelineFormats of(
      Pipeline pipeline,
      Table table,
      TableAccess access,
      EarlierPositions earlier,
      long completeSince) {
    RowColumns rows = RowColumns.of(pipeline, table);
    RowShape shape = rows.shape();
    ExpressionTypes.check(shape);
    RecordFormat live =
        FormatAdvice.of(pipeline)
            .around(
                evolving(
                    input(pipeline, shape, new TableNumbers(access)).after(earlier),
                    pipeline,
                    rows,
                    table,
                    access));
    return new PipelineFormats(
        rows,
        RepeatedSnapshotGuard.around(
            live, pipeline, access, rows.schema(), RepeatedSnapshotGuard.AddedColumns.AT_THE_END),
        new FromSideTopic(
            shape.removesRows() ? pipeline.target().tombstoneRetention() : null,
            completeSince,
            live),
        DecodingFingerprint.of(pipeline, shape, table));
  }

  /** The same input, but it changes the table's columns as the pipeline allows. */
  public static RecordFormat evolving(
      InputFormat input, Pipeline pipeline, RowColumns rows, Table table, TableAccess access) {
    Set<String> fixed = pipeline.target().kind().aggregatedColumns().all();
    Pipeline.Evolution evolution = pipeline.target().evolution();
    Evolution columns = new TableEvolution(access, rows, fixed, evolution.maxAddedColumns());
    return RowGuard.of(table.spec(), rows.schema())
        .around(
            input.evolving(
                PipelineBans.of(pipeline)
                    .<Evolution>map(
                        bans ->
                            new BanningEvolution(
                                columns, bans, pipeline.target().rowsTable().name(), rows.schema()))
                    .orElse(columns),
                new EvolutionRules(
                    evolution.columns() == Pipeline.ColumnOrigin.FILE,
                    fixed,
                    TableUtil.formatVersion(table) >= 3)));
  }

  /** Decodes as the live job does, as far as it can without changing a column. */
  public static RecordFormat readOnly(Pipeline pipeline, Table table) {
    RowShape shape = RowColumns.of(pipeline, ColumnsAddedOnUpgrade.in(table, pipeline)).shape();
    List<Column> clear =
        shape.columns().stream()
            .map(column -> column.options().tokenized() ? column.with(ColumnOptions.NONE) : column)
            .toList();
    return input(
        pipeline,
        new RowShape(
            clear,
            RowShape.UnknownFields.IGNORE,
            shape.eventTime(),
            shape.key(),
            shape.orderBy(),
            shape.required(),
            shape.deletes(),
            Privacy.NONE,
            shape.changeLog(),
            shape.computation(),
            shape.isPartial()),
        TableNumbers.asOf(table));
  }

  /** For a reader that has no table. */
  public static Encoding values(Pipeline pipeline) {
    return values(pipeline, NumberStore.NONE);
  }

  /** Takes what the table remembers of Protobuf's fields. */
  public static Encoding values(Pipeline pipeline, NumberStore numbers) {
    Pipeline.Source source = pipeline.source();
    return switch (source.format().encoding()) {
      case JSON -> new JsonEncoding();
      case CONNECT_JSON -> source.format().isChangeLog() ? new ConnectJson() : new ConnectRows();
      case JSON_SCHEMA -> JsonSchemaInput.values(pipeline);

      case PROTOBUF -> ProtobufEncodings.values(pipeline, numbers);

      case AVRO ->
          avro(
              pipeline.connections(),
              source.topics().stream().map(topic -> topic + "-value").toList());
    };
  }

  public static InputFormat input(Pipeline pipeline, RowShape shape) {
    return input(pipeline, shape, NumberStore.NONE);
  }

  public static InputFormat input(Pipeline pipeline, RowShape shape, NumberStore numbers) {
    return input(pipeline, shape, values(pipeline, numbers), numbers);
  }

  public static InputFormat input(Pipeline pipeline, RowShape shape, Encoding values) {
    return input(pipeline, shape, values, NumberStore.NONE);
  }

  private static InputFormat input(
      Pipeline pipeline, RowShape shape, Encoding values, NumberStore numbers) {
    InputFormat format =
        InputFormat.of(shape, new FutureGuard(pipeline.eventTime().maxFuture()), values)
            .taking(pipeline.target().selection());
    return KeyEncodings.ofColumns(pipeline, numbers)
        .map(format::withKeys)
        .orElse(format)
        .keyedByKafka(pipeline.target().evolution().key() == Pipeline.ColumnOrigin.INFERRED);
  }

  /** Refuses a pipeline whose records could not be decoded. */
  public static void requireReady(Pipeline pipeline) {
    if (pipeline.target().awaitsColumns()) {
      throw new IllegalArgumentException(
          "The columns of " + pipeline + " are not known yet: see InferredColumns");
    }
    if (pipeline.target().rows().privacy().secret().isEmpty()
        && pipeline.target().rows().columns().stream()
            .anyMatch(column -> column.options().tokenized())) {
      throw new InputException(
          "privacy.tokenize needs a secret: set the environment variable TIDEWATER_SECRET.");
    }
    ExpressionTypes.check(pipeline);
  }

  /** The Kafka timestamp before which repair and replay ignore a record as too old. */
  public static long tooOldBefore(@Nullable Duration retention, long completeSince) {
    return retention == null
        ? completeSince
        : Math.max(completeSince, System.currentTimeMillis() - retention.toMillis());
  }

  private static Encoding avro(Connections connections, List<String> subjects) {
    return new AvroEncoding(() -> Objects.requireNonNull(connections.registry()), subjects);
  }

  /**
   * Passes over a backfill's dead letters, which only another backfill decodes rightly.
   *
   * @param retention that of tombstones, if it ends: an older record could bring back a row whose
   *     tombstone has been dropped
   * @param completeSince the same limit, from a retention that the table had before
   */
  private record FromSideTopic(
      @Nullable Duration retention, long completeSince, RecordFormat format)
      implements ForwardingFormat {
    @Override
    public Decoder newDecoder() {
      Decoder decoder = format.newDecoder();
      return record -> {
        if (record.topic().startsWith(ProgressKeys.BACKFILL_TOPIC_PREFIX)) {
          return new Decoded.Ignored("backfill");
        }
        long limit = tooOldBefore(retention, completeSince);
        return record.timestamp() >= 0 && record.timestamp() < limit
            ? new Decoded.Ignored("too-old")
            : decoder.decode(record);
      };
    }
  }
}
