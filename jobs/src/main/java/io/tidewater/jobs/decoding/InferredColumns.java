package io.tidewater.jobs.decoding;

import io.tidewater.jobs.pipeline.InferredShape;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.kafka.TopicReader.Span;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.streams.internal.table.KeyAndOrder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns and the key of a pipeline whose file leaves them out: in its table, or else in
 * its first records.
 */
public final class InferredColumns {
  /**
   * How many records that do not fit the file, or have no schema, are looked at, and how far back
   * from the end the search starts.
   */
  private static final int MAX_RECORDS = 1000;

  private static final class SearchOver extends IOException {
    private static final long serialVersionUID = 1L;
  }

  private final List<String> key;
  private final ShapeFinder finder;
  private final FormatAdvice advice;

  /** With many tables, a fault shows in table properties and in side topics. */
  private final boolean mayQuote;

  private @Nullable InferredShape found;
  private @Nullable String lackOfKey;
  private @Nullable String fault;
  private int misfits;
  private @Nullable UnavailableException outage;

  private InferredColumns(Pipeline pipeline, @Nullable List<Column> ofTable) {
    this.finder = new ShapeFinder(pipeline, ofTable);
    this.advice = FormatAdvice.of(pipeline);
    this.key = pipeline.target().rows().key();
    this.mayQuote = pipeline.siblings() == null;
  }

  /** Empty if the table does not exist yet, or records no key where one is needed. */
  public static Optional<InferredShape> inTable(Pipeline pipeline, Catalog catalog) {
    return Catalogs.find(catalog, pipeline.target().rowsTable().name())
        .flatMap(table -> in(table, pipeline));
  }

  private static Optional<InferredShape> in(Table table, Pipeline pipeline) {
    Target target = pipeline.target();
    boolean isDeclared = target.evolution().columns() == Pipeline.ColumnOrigin.FILE;
    List<Column> columns =
        isDeclared ? target.rows().columns() : RowColumns.inTable(pipeline, table);
    List<String> fields = new ArrayList<>();
    if (target.evolution().key() != Pipeline.ColumnOrigin.FILE) {
      for (String name : KeyAndOrder.keyIn(table.properties())) {
        if (!name.equals(SystemColumns.CHANGED_AT.name()) || !target.rows().keepsEveryChange()) {
          fields.add(
              columns.stream()
                  .filter(column -> column.name().equals(name))
                  .map(column -> column.from().get(0))
                  .findAny()
                  .orElse(name));
        }
      }
      if (fields.isEmpty()) {
        return Optional.empty();
      }
    }
    return Optional.of(new InferredShape(isDeclared ? List.of() : columns, fields));
  }

  /**
   * Empty if no record has a row yet. A table that exists keeps its columns.
   *
   * @throws InputException if the records have no schema or no key, and the file has none either
   * @throws UnavailableException if the schema registry does not answer
   */
  public static Optional<InferredShape> inTopics(Pipeline pipeline, Catalog catalog)
      throws IOException, UnavailableException {
    InferredColumns search =
        new InferredColumns(
            pipeline,
            Catalogs.find(catalog, pipeline.target().rowsTable().name())
                .map(table -> RowColumns.inTable(pipeline, table))
                .orElse(null));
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
              if (search.endsAt(KafkaRecord.of(record, 0, null))) {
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
    if (search.found == null && search.lackOfKey != null) {
      throw new InputException(search.lackOfKey);
    }
    if (search.found == null
        && search.fault != null
        && pipeline.target().evolution().columns() == Pipeline.ColumnOrigin.FILE) {
      throw new InputException(
          "The pipeline file names no key, and the records give none (%s)."
              .formatted(search.fault));
    }
    if (search.found == null && search.fault != null) {
      throw new InputException(
          "The pipeline file has no columns, and the records give none (%s). If they have no schema, declare columns; `tidewater init` proposes them from a sample."
              .formatted(search.fault));
    }
    return search.result();
  }

  /**
   * For a table that does not exist. Empty if the record gives no row, or has no schema or no key.
   */
  public static Optional<InferredShape> inRecord(Pipeline pipeline, KafkaRecord record)
      throws UnavailableException {
    InferredColumns search = new InferredColumns(pipeline, null);
    var unused = search.endsAt(record);
    if (search.outage != null) {
      throw search.outage;
    }
    return search.result();
  }

  private Optional<InferredShape> result() {
    finder.requireTextsToBeText();
    return Optional.ofNullable(found);
  }

  private boolean endsAt(KafkaRecord record) {
    try {
      if (finder.isOfOthers(record)) {
        return finder.isByValues() && ++misfits >= MAX_RECORDS;
      }
      InferredShape shape = finder.in(record).orElse(null);
      if (shape == null) {
        return false;
      }
      found = shape;
      if (!finder.isByValues()
          && shape.columns().stream().map(Column::name).toList().containsAll(key)) {
        return true;
      }
    } catch (BadValueException e) {
      fault =
          "offset %d of %s-%d: %s"
              .formatted(
                  record.offset(),
                  record.topic(),
                  record.partition(),
                  advice.addTo((mayQuote ? e : e.withoutValues()).reason(), record));
    } catch (ShapeFinder.NoKeyException e) {
      lackOfKey = lackOfKey == null ? e.getMessage() : lackOfKey;
    } catch (UnavailableException e) {
      outage = e;
      return true;
    }
    return ++misfits >= MAX_RECORDS;
  }
}
