package io.tidewater.cli.scan;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.json.JsonValues;
import java.io.IOException;
import java.util.Iterator;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** Prints the live rows of a table, one JSON object to a line. */
public final class TablePrinter {
  private TablePrinter() {}

  /** Reads with Iceberg's own reader, so the rows are those that any other engine would see. */
  public static void print(Table table, RowFilter filter, long limit, Terminal terminal)
      throws IOException {
    Types.StructType columns = table.schema().asStruct();
    try (JsonGenerator json = terminal.json();
        CloseableIterable<Record> rows =
            IcebergGenerics.read(table).where(filter.pruning()).build()) {
      Iterator<Record> each = CloseableIterable.filter(rows, filter::matches).iterator();
      for (long left = limit; left > 0 && each.hasNext(); left--) {
        JsonValues.writeRow(json, columns, each.next());
        json.writeRaw('\n');
      }
    }
  }
}
