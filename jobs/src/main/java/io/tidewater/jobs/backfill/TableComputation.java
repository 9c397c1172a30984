package io.tidewater.jobs.backfill;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.Computation.Formula;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;

/** Fits a pipeline's expressions to a source table, which may lack the columns that they read. */
final class TableComputation {
  private TableComputation() {}

  /**
   * A table that lacks an input of the filter is taken to hold only rows that passed it. One that
   * lacks an input of a computed column gives that column itself, if it has it.
   */
  static RowShape of(RowShape shape, Schema source) {
    Computation computation = shape.computation();
    Set<String> present =
        new HashSet<>(
            Set.of(SystemColumns.TIMESTAMP.name(), SystemColumns.SOURCE_TIMESTAMP.name()));
    for (Column column : shape.readColumns()) {
      if (has(source, column.name()) || has(source, column.from().get(0))) {
        present.add(column.name());
      }
    }
    List<Formula> formulas = new ArrayList<>();
    List<List<String>> passedOver = new ArrayList<>(shape.privacy().dropped());
    for (Formula formula : computation.formulas()) {
      String name = formula.name();
      boolean isComputable = present.containsAll(formula.reads());
      if (isComputable || !has(source, name)) {
        formulas.add(formula);
      }
      if (isComputable || has(source, name)) {
        present.add(name);
      }
      if (isComputable
          && has(source, name)
          && shape.readColumns().stream()
              .noneMatch(column -> column.from().get(0).equalsIgnoreCase(name))) {
        passedOver.add(List.of(name));
      }
    }
    Formula where = computation.where();
    return new RowShape(
        shape.columns(),
        shape.unknownFields(),
        shape.eventTime(),
        shape.key(),
        shape.orderBy(),
        shape.required().stream()
            .filter(
                name ->
                    present.contains(name)
                        || computation.unstored().stream()
                            .noneMatch(column -> column.name().equals(name)))
            .collect(Collectors.toSet()),
        shape.deletes(),
        new Privacy(passedOver, shape.privacy().secretSource()),
        shape.changeLog(),
        new Computation(
            where != null && present.containsAll(where.reads()) ? where : null,
            formulas,
            computation.unstored()),
        shape.isPartial());
  }

  private static boolean has(Schema source, String name) {
    return source.asStruct().caseInsensitiveField(name) != null;
  }
}
