package io.tidewater.jobs.protobuf;

import io.tidewater.jobs.pipeline.Target;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.numbers.NamePaths;
import io.tidewater.operators.format.internal.redact.Blanks;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The fields that a pipeline names, which keep those names when a schema gives them others. */
final class PipelinePaths {
  private static final String ANY_KEY = "*";

  private PipelinePaths() {}

  /** Those of a value that the pipeline needs, or that another table calls private. */
  static NamePaths read(Target target) {
    RowShape rows = target.rows();
    List<List<String>> paths = new ArrayList<>(rows.privacy().withheld());
    rows.columnsAndUnstored().stream()
        .filter(
            column ->
                column.part() == RecordPart.VALUE && !rows.computation().computes(column.name()))
        .forEach(column -> addLeaves(column.from(), column.type(), paths));
    target.matches().forEach(match -> paths.add(match.field()));
    if (rows.deletes() != null && rows.deletes().when() != null) {
      paths.add(rows.deletes().when().field());
    }
    if (target.awaitsColumns()) {
      Stream.of(rows.key(), rows.orderBy(), List.of(rows.eventTime()))
          .flatMap(List::stream)
          .forEach(name -> paths.add(List.of(name)));
    }
    return new NamePaths(
        paths.stream().filter(path -> RecordPart.of(path) == RecordPart.VALUE).toList());
  }

  /** Those of a Kafka key, which has the key columns at their paths or under their names. */
  static NamePaths readInKey(Target target) {
    RowShape rows = target.rows();
    List<List<String>> paths = new ArrayList<>();
    for (Column column : rows.columnsAndUnstored()) {
      if (column.part() == RecordPart.KEY || rows.key().contains(column.name())) {
        addLeaves(RecordPart.within(column.from()), column.type(), paths);
      }
    }
    return new NamePaths(paths);
  }

  /** The private fields, wherever in the record they are read from. */
  static NamePaths hidden(RowShape rows) {
    return new NamePaths(
        Stream.concat(
                rows.privacy().dropped().stream(),
                rows.columns().stream()
                    .filter(column -> column.options().tokenized())
                    .map(Column::from))
            .filter(path -> RecordPart.of(path) != RecordPart.HEADER)
            .map(RecordPart::within)
            .filter(path -> !path.isEmpty())
            .toList());
  }

  /** The same paths, in both rows of a change. */
  static NamePaths inImages(NamePaths paths) {
    return new NamePaths(
        new Blanks(paths.paths()).within(List.of(List.of("before"), List.of("after"))).paths());
  }

  private static void addLeaves(List<String> path, ColumnType type, List<List<String>> paths) {
    if (type instanceof ColumnType.Struct struct) {
      struct.fields().forEach(field -> addLeaves(below(path, field.name()), field.type(), paths));
    } else if (type instanceof ColumnType.ListOf list) {
      addLeaves(path, list.element(), paths);
    } else if (type instanceof ColumnType.MapOf map) {
      addLeaves(below(path, ANY_KEY), map.value(), paths);
    } else {
      paths.add(path);
    }
  }

  private static List<String> below(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }
}
