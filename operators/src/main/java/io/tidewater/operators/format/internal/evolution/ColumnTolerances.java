package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.rows.Tolerance;
import io.tidewater.operators.format.internal.rows.Tolerance.Input;
import io.tidewater.operators.format.internal.rows.Tolerance.Remedy;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides for each column what becomes of a value that it cannot hold.
 *
 * @param declared has the columns that the job started with
 * @param schema of the records, if they have one
 */
record ColumnTolerances(RowShape declared, EvolutionRules rules, @Nullable Struct schema)
    implements Function<Column, Tolerance> {
  @Override
  public Tolerance apply(Column column) {
    return new Tolerance(
        remedy(column), usersType(column), Structs.at(schema, column.from()), input(column));
  }

  private Remedy remedy(Column column) {
    String name = column.name();
    if (column.options().tokenized()) {
      return Remedy.NONE;
    }
    if (declared.key().contains(name) || declared.orderBy().contains(name)) {
      return Remedy.REFUSE;
    }
    if (declared.eventTime().equals(name)) {
      return Remedy.CUT;
    }
    // An expression would take a value that is kept in _extra for a null, and a partial update
    // would replace _extra without the column.
    return declared.isPartial()
            || declared.required().contains(name)
            || declared.computation().reads(name)
            || declared.computation().unstored().stream().anyMatch(each -> each.name().equals(name))
            || rules.fixed().contains(name)
        ? Remedy.REFUSE
        : Remedy.KEEP;
  }

  private @Nullable ColumnType usersType(Column column) {
    List<Column> chosen =
        rules.areChosen() ? declared.columnsAndUnstored() : declared.computation().unstored();
    return chosen.stream()
        .filter(each -> each.name().equals(column.name()))
        .map(Column::type)
        .findFirst()
        .orElse(null);
  }

  private Input input(Column column) {
    if (schema != null) {
      return Input.TYPED;
    }
    ChangeLog log = declared.changeLog();
    boolean isOfDebezium = log != null && log.tool() == ChangeLog.Tool.DEBEZIUM;
    if (!rules.areChosen()) {
      // A backfill's row may be all in quotes. In a change log, its numbers have a format.
      boolean isOfConnector =
          isOfDebezium && column.type().isNumber() && column.options().format() == null;
      return isOfConnector ? Input.CONNECT : Input.TEXT;
    }
    return isOfDebezium ? Input.CONNECT : Input.TYPED;
  }
}
