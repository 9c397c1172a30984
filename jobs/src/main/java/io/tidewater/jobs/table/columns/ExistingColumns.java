package io.tidewater.jobs.table.columns;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.evolution.Evolution;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.streams.internal.table.RowGuard;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/** Lets records fill the columns that a table has, and refuses those that need any other. */
public final class ExistingColumns implements Evolution {
  private static final long serialVersionUID = 1L;

  private final Table table;
  private final RowColumns declared;
  private final List<Schema> schemas = new ArrayList<>();

  /** For one decoder, in this process. */
  public ExistingColumns(Table table, RowColumns declared) {
    this.table = table;
    this.declared = declared;
  }

  /** The columns of a row that the decoder gave, with the table's field ids. */
  public Schema schemaOf(Decoded.Row row) {
    return row.schema() == Decoded.DECLARED_SCHEMA ? declared.schema() : schemas.get(row.schema());
  }

  @Override
  public Version read(List<Column> wanted) throws BadValueException {
    Schema known = TableColumns.of(table, NewNames.schemaOf(declared.shape(), wanted)).known();
    return new Version() {
      @Override
      public ColumnType.Struct columns() {
        return StoredTypes.userColumns(known, declared.shape());
      }

      @Override
      public Step plan(RowShape shape) throws BadValueException {
        Arrangement arrangement = arrangement(identified(shape));
        return () -> Optional.of(arrangement);
      }
    };
  }

  private Schema identified(RowShape shape) throws BadValueException {
    try {
      return TableColumns.of(table, NewNames.schemaOf(declared.shape(), shape)).identified();
    } catch (IllegalArgumentException e) {
      throw new BadValueException("the table cannot hold it: " + e.getMessage());
    }
  }

  private Arrangement arrangement(Schema given) {
    if (schemas.stream().noneMatch(given::sameSchema)) {
      schemas.add(given);
    }
    int number = schemas.stream().map(Schema::asStruct).toList().indexOf(given.asStruct());
    RowGuard guard = RowGuard.of(table.spec(), given);
    return row -> {
      guard.check(row);
      return new Decoded.Row(row.row(), row.eventTime(), number, row.unchanged())
          .lacking(row.absent());
    };
  }
}
