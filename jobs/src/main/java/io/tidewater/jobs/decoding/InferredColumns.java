package io.tidewater.jobs.decoding;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.select.RecordMatcher;
import io.tidewater.operators.input.InputFormat;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.kafka.TopicReader.Span;
import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns of a pipeline whose file has none: in its table, or else in its first records.
 */
public final class InferredColumns {
  /**
   * How many records that do not fit the file are looked at, and how far back from the end the
   * search starts.
   */
  private static final int MAX_RECORDS = 1000;

  private static final class SearchOver extends IOException {
    private static final long serialVersionUID = 1L;
  }

  private final List<String> key;
  private final Encoding.Reader values;
  private final RecordMatcher matcher;
  private final @Nullable ChangeLog log;
  private @Nullable List<Column> found;
  private @Nullable String fault;
  private int misfits;
  private @Nullable UnavailableException outage;

  private InferredColumns(Pipeline pipeline) {
    this.values = PipelineFormats.values(pipeline).newReader();
    this.matcher = pipeline.target().selection().newMatcher(values);
    this.key = pipeline.target().rows().key();
    this.log = pipeline.target().rows().changeLog();
  }

  /** Empty if the table does not exist yet. */
  public static Optional<List<Column>> inTable(Pipeline pipeline, Catalog catalog) {
    return Catalogs.find(catalog, pipeline.target().rowsTable().name())
        .map(table -> RowColumns.inTable(pipeline, table));
  }

  /**
   * Empty if no record has a row yet.
   *
   * @throws InputException if the records have no schema
   * @throws UnavailableException if the schema registry does not answer
   */
  public static Optional<List<Column>> inTopics(Pipeline pipeline)
      throws IOException, UnavailableException {
    InferredColumns search = new InferredColumns(pipeline);
    Pipeline.Source source = pipeline.source();
    boolean fromStart = source.start().kind() == Pipeline.Start.Kind.EARLIEST;
    try {
      for (String topic : source.topics()) {
        TopicReader.read(
            pipeline.kafka(),
            topic,
            (partition, held) ->
                fromStart
                    ? held
                    : new Span(Math.max(held.from(), held.to() - MAX_RECORDS), held.to()),
            record -> {
              if (search.endsAt(
                  new KafkaRecord(
                      topic,
                      record.partition(),
                      record.offset(),
                      0,
                      record.timestamp(),
                      record.key(),
                      record.value()))) {
                throw new SearchOver();
              }
            });
      }
    } catch (SearchOver over) {
      // The outcome is in the fields of the search.
    }
    if (search.outage != null) {
      throw search.outage;
    }
    if (search.found == null && search.fault != null) {
      throw new InputException(
          "The pipeline file has no columns, and the records give none (%s). If they have no schema, declare columns; `tidewater init` proposes them from a sample."
              .formatted(search.fault));
    }
    return Optional.ofNullable(search.found);
  }

  private boolean endsAt(KafkaRecord record) {
    try {
      if (matcher.isOfOthers(record)) {
        return false;
      }
      List<Column> columns = InputFormat.columnsOf(record, values, log).orElse(null);
      if (columns == null) {
        return false;
      }
      found = columns;
      if (columns.stream().map(Column::name).toList().containsAll(key)) {
        return true;
      }
    } catch (BadValueException e) {
      fault =
          "offset %d of %s-%d: %s"
              .formatted(record.offset(), record.topic(), record.partition(), e.reason());
    } catch (UnavailableException e) {
      outage = e;
      return true;
    }
    return ++misfits >= MAX_RECORDS;
  }
}
