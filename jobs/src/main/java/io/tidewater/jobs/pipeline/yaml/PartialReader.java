package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.UpsertKind;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.rules.CarriedColumns;
import io.tidewater.sinks.model.VersionsColumn;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads {@code upsert.partial}, and refuses the options that could not stay right with it. */
record PartialReader(Options options, Columns columns) {
  UpsertKind.Updates updates() {
    return options
        .choice(Option.PARTIAL, List.of("true", "false"))
        .map(
            word ->
                Boolean.parseBoolean(word) ? UpsertKind.Updates.PARTIAL : UpsertKind.Updates.WHOLE)
        .orElse(UpsertKind.Updates.UNSTATED);
  }

  /** The same shape, for partial updates. It must have its computation. */
  RowShape addTo(RowShape shape) {
    CarriedColumns carried = new CarriedColumns(shape);
    checkFilter(shape);
    for (Column column : shape.columns()) {
      if (shape.computation().computes(column.name())) {
        checkComputed(column.name(), shape, carried);
      }
      if (column.name().equalsIgnoreCase(VersionsColumn.NAME)) {
        stated()
            .reject(
                "adds the column %s, and %s has that name"
                    .formatted(VersionsColumn.NAME, Value.quote(column.name())),
                "rename the column, and read its field with from:");
      }
    }
    checkAddedColumns(shape);
    ChangeLog log = shape.changeLog();
    if (log != null && log.onTruncate() == ChangeLog.OnTruncate.APPLY) {
      options
          .stated(Option.ON_TRUNCATE)
          .orElseThrow()
          .reject(
              "is apply, but with upsert.partial a newer row could keep values from before the truncate",
              "use stop or ignore");
    }
    return shape.partial();
  }

  private void checkFilter(RowShape shape) {
    Computation computation = shape.computation();
    List<String> others =
        computation.filterInputs().stream()
            .filter(name -> !computation.computes(name) && !shape.key().contains(name))
            .toList();
    // A key that is yet to come from the records is checked when it has.
    if (!others.isEmpty() && !shape.key().isEmpty()) {
      options
          .stated(Option.WHERE)
          .orElseThrow()
          .reject(
              "reads %s, but with upsert.partial it may read only key columns"
                  .formatted(listed(others)),
              "choose the records with when, or filter the rows in your queries");
    }
  }

  /**
   * An expression sees one record. Its result follows the merged row only if all that it reads has
   * one version there. The key has every version.
   */
  private void checkComputed(String name, RowShape shape, CarriedColumns carried) {
    Set<String> inputs = carried.inputsOf(name);
    inputs.removeAll(shape.key());

    if (inputs.size() > 1
        && !shape.key().isEmpty()
        && !inputs.stream().allMatch(carried::isAlwaysCarried)) {
      Objects.requireNonNull(columns.expressions().get(name))
          .reject(
              "reads %s, which with upsert.partial may come from different records"
                  .formatted(listed(inputs)),
              "beside the key, read only one column, or only those that every record must have; or compute it in your queries");
    }
  }

  /** What is left of such an object would get a column, which not every reader would know of. */
  private void checkAddedColumns(RowShape shape) {
    if (shape.unknownFields() != RowShape.UnknownFields.ADD
        || columns.origin() != Pipeline.ColumnOrigin.FILE) {
      return;
    }
    Stream.concat(
            shape.readColumns().stream()
                .filter(column -> column.part() == RecordPart.VALUE)
                .map(Column::from),
            Stream.ofNullable(shape.deletes())
                .flatMap(deletes -> Stream.ofNullable(deletes.when()))
                .map(RowShape.DeleteWhen::field))
        .filter(path -> path.size() > 1)
        .findFirst()
        .ifPresent(
            path ->
                options
                    .stated(Option.UNKNOWN_FIELDS)
                    .orElseGet(() -> options.implied(Option.UNKNOWN_FIELDS, "add"))
                    .reject(
                        "is add, but with upsert.partial no column can be added for the rest of %s"
                            .formatted(Value.quote(path.get(0))),
                        "use keep, ignore or reject, or read no nested field"));
  }

  private Value stated() {
    return options.stated(Option.PARTIAL).orElseThrow();
  }

  private static String listed(Collection<String> names) {
    return names.stream().map(Value::quote).collect(Collectors.joining(" and "));
  }
}
