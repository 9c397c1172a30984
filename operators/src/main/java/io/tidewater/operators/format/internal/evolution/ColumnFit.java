package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.evolution.TypeFit.Conflict;
import io.tidewater.operators.format.internal.evolution.TypeFit.Evidence;
import io.tidewater.operators.format.internal.evolution.TypeFit.Freedom;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The columns that a record with certain fields is read into. */
final class ColumnFit {
  private final List<Column> columns = new ArrayList<>();
  private final List<Conflict> conflicts = new ArrayList<>();
  private final RowShape shape;
  private final EvolutionRules rules;
  private final Evidence evidence;
  private final Struct stored;

  /**
   * Fits the fields.
   *
   * @param shape has the columns that are read so far
   * @param stored the table's columns; empty if it has not been looked at
   */
  ColumnFit(RowShape shape, EvolutionRules rules, Struct fields, Evidence evidence, Struct stored) {
    this.shape = shape;
    this.rules = rules;
    this.evidence = evidence;
    this.stored = stored;
    Struct kept = Structs.without(fields, shape.privacy().dropped());
    List<List<String>> secret =
        shape.columns().stream()
            .filter(column -> column.options().tokenized())
            .map(Column::from)
            .toList();
    Struct clear = Structs.without(kept, secret);
    for (Column column : shape.columns()) {
      ColumnType field = Structs.at(column.options().tokenized() ? kept : clear, column.from());
      if (shape.computation().computes(column.name())) {
        columns.add(column);
      } else if (field != null || isNeeded(column)) {
        columns.add(fit(column, field));
      }
    }
    if (shape.unknownFields() == RowShape.UnknownFields.ADD) {
      Structs.without(clear, pathsInUse()).fields().forEach(field -> add(field, secret));
    }
  }

  List<Column> columns() {
    return columns;
  }

  List<Conflict> conflicts() {
    return conflicts;
  }

  /** A column that only an earlier schema had may have been renamed, and is left out. */
  private boolean isNeeded(Column column) {
    String name = column.name();
    return rules.areChosen()
        || evidence == Evidence.VALUE
        || column.options().tokenized()
        || column.part() != RecordPart.VALUE
        || shape.key().contains(name)
        || shape.orderBy().contains(name)
        || shape.eventTime().equals(name)
        || shape.required().contains(name)
        || shape.computation().reads(name)
        || rules.fixed().contains(name);
  }

  private Column fit(Column column, @Nullable ColumnType field) {
    Freedom freedom =
        rules.fixed().contains(column.name())
            ? Freedom.NONE
            : shape.unknownFields() == RowShape.UnknownFields.ADD ? Freedom.ADD : Freedom.WIDEN;
    boolean isChosen = rules.areChosen() && evidence == Evidence.SCHEMA;
    if (column.options().tokenized() && field != null && !field.isNested()) {
      return column;
    }
    return column.withType(
        new TypeFit(evidence, freedom, rules, conflicts)
            .of(
                column.name(),
                column.type(),
                field,
                Structs.at(stored, List.of(column.name())),
                isChosen));
  }

  private List<List<String>> pathsInUse() {
    List<List<String>> paths = new ArrayList<>();
    shape.readColumns().forEach(column -> paths.add(column.from()));
    RowShape.Deletes deletes = shape.deletes();
    if (deletes != null && deletes.when() != null) {
      paths.add(deletes.when().field());
    }
    return paths;
  }

  private void add(Field field, List<List<String>> secret) {
    String wanted =
        rules.areChosen()
            ? field.name()
            : ReservedNames.columnOf(field.name(), ReservedNames.addedTo(shape));
    Field known = Structs.field(stored, wanted);
    String name = known == null ? wanted : known.name();
    ColumnType type =
        new TypeFit(evidence, Freedom.ADD, rules, conflicts)
            .ofNew(name, field.type(), known == null ? null : known.type());
    Column added = new Column(name, type, List.of(field.name()));
    Struct reads = new Struct(List.of(new Field(field.name(), type)));
    if (columns.stream().anyMatch(column -> column.name().equalsIgnoreCase(name))) {
      conflicts.add(
          new Conflict(
              name,
              "a column of this name reads another field; give this one a column with from:"));
    } else if (secret.stream().anyMatch(path -> Structs.at(reads, path) != null)) {
      conflicts.add(new Conflict(name, "as a column, it would hold a tokenised field in clear"));
    } else {
      columns.add(added);
    }
  }
}
