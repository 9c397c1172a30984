package io.tidewater.cli.backfill;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.cli.scan.JsonValues;
import io.tidewater.jobs.BackfillSource;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.OrderedScan;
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
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;

/** The rows of a table's current snapshot, without the columns that Tidewater adds for itself. */
public final class TableSource implements BackfillSource {
  private static final JsonFactory JSON = new JsonFactory();
  private static final Set<String> OWN =
      Stream.of(SystemColumns.KAFKA, SystemColumns.CHANGE_LOG)
          .flatMap(List::stream)
          .map(Column::name)
          .collect(Collectors.toUnmodifiableSet());

  private final Table source;
  private final List<NestedField> columns;

  /** The table must not be refreshed afterwards. */
  public TableSource(Table source) {
    this.source = source;
    this.columns = source.schema().columns();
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
                null,
                json(row),
                row.getField(SystemColumns.TIMESTAMP.name()) instanceof OffsetDateTime sent
                    ? sent.toInstant().toEpochMilli()
                    : -1);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private byte[] json(Record row) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      json.writeStartObject();
      for (int i = 0; i < columns.size(); i++) {
        if (row.get(i) != null && !OWN.contains(columns.get(i).name())) {
          json.writeFieldName(columns.get(i).name());
          JsonValues.write(json, columns.get(i).type(), row.get(i));
        }
      }
      json.writeEndObject();
    }
    return bytes.toByteArray();
  }
}
