package io.tidewater.jobs.decoding;

import io.tidewater.jobs.pipeline.InferredShape;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.internal.routing.FieldMatch;
import io.tidewater.sinks.EvolvedRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.jspecify.annotations.Nullable;

/** Decodes records as the pipeline's job would for a new table, with no broker or catalog. */
public final class SampleDecoder {
  private record Started(
      Table table, Schema declared, List<String> key, RecordFormat.Decoder decoder) {}

  private final PipelineFile file;
  private final ShapeFinder finder;
  private final Map<Integer, Schema> evolved = new HashMap<>();
  private @Nullable Started started;

  /** Starts with an empty table, which lives in memory. */
  public SampleDecoder(PipelineFile file) {
    this.file = file;
    this.finder = new ShapeFinder(file.pipeline(), null);
  }

  /**
   * Decodes the next record.
   *
   * @throws InvalidPipelineException if the file does not fit the columns that the records give
   * @throws InputException if the pipeline could not start
   */
  public Decoded decode(KafkaRecord record) {
    if (started == null) {
      Pipeline pipeline = file.pipeline();
      try {
        if (pipeline.target().awaitsColumns()) {
          if (finder.isOfOthers(record)) {
            return new Decoded.Ignored(FieldMatch.NOT_TAKEN);
          }
          Optional<InferredShape> shape = finder.in(record);
          if (shape.isEmpty()) {
            return new Decoded.Ignored("no-row");
          }
          finder.requireTextsToBeText();
          pipeline = file.with(shape.get()).pipeline();
        }
      } catch (BadValueException e) {
        // Columns in the file would mend no other fault.
        boolean needsColumns =
            pipeline.target().evolution().columns() != Pipeline.ColumnOrigin.FILE
                && e.reason().contains("carries no schema");
        return new Decoded.Dead(
            FormatAdvice.of(pipeline)
                .addTo(
                    e.reason()
                        + (needsColumns
                            ? "; the pipeline file has no columns, so declare them"
                            : ""),
                    record));
      } catch (ShapeFinder.NoKeyException e) {
        return new Decoded.Stop(String.valueOf(e.getMessage()));
      } catch (UnavailableException e) {
        return new Decoded.Wait(String.valueOf(e.getMessage()));
      }
      started = start(pipeline);
    }
    return started.decoder.decode(record);
  }

  /** The key columns of the rows that {@link #decode} gave. */
  public List<String> key() {
    return Objects.requireNonNull(started).key;
  }

  /** The columns of a row that {@link #decode} gave, in their order. */
  public Schema schemaOf(Decoded.Row row) {
    Started now = Objects.requireNonNull(started);
    return row.schema() == Decoded.DECLARED_SCHEMA
        ? now.declared
        : evolved.computeIfAbsent(
            row.schema(),
            id ->
                new EvolvedRows(
                        now.declared,
                        now.declared,
                        Objects.requireNonNull(now.table.schemas().get(id)))
                    .columns());
  }

  private static Started start(Pipeline pipeline) {
    PipelineFormats.requireReady(pipeline);
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("preview", Map.of());
    TableSetup.plan(pipeline, catalog).apply();
    Table table = catalog.loadTable(TableIdentifier.parse(pipeline.target().rowsTable().name()));
    PipelineFormats formats = PipelineFormats.of(pipeline, table, new InMemory(table));
    return new Started(
        table,
        formats.rows().schema(),
        pipeline.target().rows().key(),
        formats.live().newDecoder());
  }

  private record InMemory(Table table) implements TableAccess {
    @Override
    public <T> T with(Function<Table, T> work) {
      return work.apply(table);
    }
  }
}
