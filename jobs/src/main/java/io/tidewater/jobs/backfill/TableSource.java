package io.tidewater.jobs.backfill;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.jobs.json.JsonValues;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.read.OrderedScan;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;

/** The rows of a table's current snapshot, without the columns that Tidewater adds for itself. */
public final class TableSource implements BackfillSource {
  private static final JsonFactory JSON = new JsonFactory();
  private static final Set<String> OWN =
      Stream.of(
              SystemColumns.KAFKA,
              SystemColumns.CHANGE_LOG,
              List.of(SystemColumns.EXTRA, SystemColumns.SOURCE_CHANGE))
          .flatMap(List::stream)
          .map(Column::name)
          .collect(Collectors.toUnmodifiableSet());

  private final Table source;
  private final List<NestedField> columns;

  private TableSource(Table source) {
    this.source = source;
    this.columns = source.schema().columns();
  }

  /** Throws an {@link InputException} if the catalog has no such table. */
  public static TableSource in(Catalog catalog, String name) {
    if (!name.matches("[^.]+(\\.[^.]+)++")) {
      throw new InputException(
          "--source-table takes a name with its namespace, such as shop.old_orders.");
    }
    return new TableSource(
        Catalogs.find(catalog, name)
            .orElseThrow(
                () -> new InputException("The pipeline's catalog has no table " + name + ".")));
  }

  @Override
  public String id() {
    Snapshot snapshot = source.currentSnapshot();
    return new SourceId()
        .add(
            (source.uuid() + " " + (snapshot == null ? "" : snapshot.snapshotId())).getBytes(UTF_8))
        .finish();
  }

  @Override
  public Optional<Table> table() {
    return Optional.of(source);
  }

  @Override
  public void forEach(Visitor visitor) throws IOException {
    OrderedScan.of(
        source,
        row -> {
          try {
            visitor.visit(
                new Entry(
                    null,
                    json(row),
                    millis(row, SystemColumns.TIMESTAMP),
                    millis(row, SystemColumns.SOURCE_TIMESTAMP)));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /**
   * Values in {@code _extra} are fields again, for the pipeline's columns and privacy to apply to.
   */
  private byte[] json(Record row) throws IOException {
    String extra = row.getField(SystemColumns.EXTRA.name()) instanceof String text ? text : null;
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      json.writeStartObject();
      for (int i = 0; i < columns.size(); i++) {
        if (row.get(i) != null
            && !OWN.contains(columns.get(i).name())
            && !VersionsColumn.is(columns.get(i))) {
          json.writeFieldName(columns.get(i).name());
          JsonValues.write(json, columns.get(i).type(), row.get(i));
        }
      }
      if (extra != null && !extra.startsWith("{")) {
        json.writeStringField(SystemColumns.EXTRA.name(), extra);
      }
      json.writeEndObject();
    }
    return extra != null && extra.startsWith("{")
        ? ExtraMerge.of(bytes.toByteArray(), extra)
        : bytes.toByteArray();
  }

  private static long millis(Record row, Column column) {
    return row.getField(column.name()) instanceof OffsetDateTime time
        ? time.toInstant().toEpochMilli()
        : -1;
  }
}
