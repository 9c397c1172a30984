package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.evolution.UnionFit.Fitted;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives records the form that their columns have, by a {@link UnionFit} for each schema. */
final class UnionAdapter {
  private static final int MAX_SCHEMAS = 256;

  private final RowShape shape;
  private final @Nullable Evolution evolution;
  private final PayloadParser parser = new PayloadParser();
  private final IdentityHashMap<ColumnType, Optional<Fitted>> bySchema = new IdentityHashMap<>();

  UnionAdapter(RowShape shape, @Nullable Evolution evolution) {
    this.shape = shape;
    this.evolution = evolution;
  }

  /** A database's rows have no unions, so changes stay as they are. */
  RecordContent fit(RecordContent content) throws BadValueException, UnavailableException {
    Payload row = content.row();
    if (row == null || !(content instanceof RecordContent.Plain)) {
      return content;
    }
    ColumnType schema = row.schema();
    SourceFields written = row.written();
    if (schema == null || written == null || written.branches().isEmpty()) {
      return content;
    }
    Optional<Fitted> fitted = bySchema.get(schema);
    if (fitted == null) {
      if (bySchema.size() >= MAX_SCHEMAS) {
        forget();
      }
      fitted = Optional.ofNullable(new UnionFit(written.branches()).of(List.of(), schema, read()));
      bySchema.put(schema, fitted);
    }
    return fitted.isEmpty() ? content : new RecordContent.Plain(rewritten(row, fitted.get()));
  }

  /** Drops what was computed from a table that has since changed. */
  void forget() {
    bySchema.clear();
  }

  private Payload rewritten(Payload row, Fitted fitted) throws BadValueException {
    TypedPayloadBuilder out = new TypedPayloadBuilder();
    try (ValueCursor in = parser.open(row)) {
      in.next();
      fitted.rewrite().applyUnlessNull(in, out);
    } catch (IOException e) {
      throw new BadValueException("as JSON, it passes a limit on its size or depth");
    }
    return out.build(fitted.type(), row.written());
  }

  /** The record that the columns would read best. Private fields must stay where they are named. */
  private ColumnType read() throws BadValueException, UnavailableException {
    Struct stored = evolution == null ? Structs.EMPTY : evolution.read(shape.columns()).columns();
    ColumnType record =
        shape.unknownFields() == RowShape.UnknownFields.ADD
            ? Structs.without(
                stored, shape.columns().stream().map(column -> List.of(column.name())).toList())
            : Structs.EMPTY;
    for (Column column : shape.readColumns()) {
      ColumnType type = Structs.at(stored, List.of(column.name()));
      record = with(record, column.from(), Objects.requireNonNullElse(type, column.type()));
    }
    for (List<String> path : shape.privacy().dropped()) {
      record = with(record, path, Structs.EMPTY);
    }
    return record;
  }

  /** The type with another at this path, unless it has one there. */
  private static ColumnType with(@Nullable ColumnType type, List<String> path, ColumnType leaf) {
    if (path.isEmpty()) {
      return type == null ? leaf : type;
    }
    List<String> rest = path.subList(1, path.size());
    if (type instanceof ListOf list) {
      return new ListOf(with(list.element(), path, leaf));
    }
    if (type instanceof MapOf map) {
      return new MapOf(map.key(), with(map.value(), rest, leaf));
    }
    Field known = Structs.field(type, path.get(0));
    List<Field> fields =
        new ArrayList<>(type instanceof Struct struct ? struct.fields() : List.of());
    fields.remove(known);
    fields.add(new Field(path.get(0), with(known == null ? null : known.type(), rest, leaf)));
    return new Struct(fields);
  }
}
