package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.Branches;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Struct;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a value in its column when its field becomes a union of several types, or stops being one:
 * the column's branch is taken out of the union, or the single type is put into the column's.
 */
final class UnionFit {
  /** A type, and how values get into it. */
  record Fitted(ColumnType type, UnionRewrite rewrite) {}

  private final Branches branches;

  UnionFit(Branches branches) {
    this.branches = branches;
  }

  /** Null if the field is best read as it is. */
  @Nullable Fitted of(List<String> path, ColumnType field, @Nullable ColumnType column) {
    if (column == null || column == ColumnType.Simple.VARIANT) {
      return null;
    }
    if (branches.isUnion(path) && field instanceof Struct union) {
      Field branch = branchFor(union, column);
      if (branch != null) {
        return unwrapped(path, union, branch, column);
      }
    }
    String name = branches.nameAt(path);
    Field asBranch = name == null || path.isEmpty() ? null : Structs.field(column, name);
    if (asBranch != null && sharedFields(field, column) == 0) {
      Fitted inner = orAsItIs(inside(path, field, asBranch.type()), field);
      return new Fitted(
          new Struct(List.of(new Field(asBranch.name(), inner.type))),
          UnionRewrite.wrapping(asBranch.name(), inner.rewrite));
    }
    return inside(path, field, column);
  }

  private @Nullable Fitted inside(List<String> path, ColumnType field, ColumnType column) {
    if (field instanceof ListOf list && column instanceof ListOf stored) {
      Fitted element = of(below(path, Branches.MEMBER), list.element(), stored.element());
      return element == null
          ? null
          : new Fitted(new ListOf(element.type), UnionRewrite.ofElements(element.rewrite));
    }
    if (field instanceof MapOf map && column instanceof MapOf stored) {
      Fitted value = of(below(path, Branches.MEMBER), map.value(), stored.value());
      return value == null
          ? null
          : new Fitted(
              new MapOf(map.key(), value.type), UnionRewrite.ofFields(key -> value.rewrite));
    }
    if (!(field instanceof Struct struct)) {
      return null;
    }
    List<Field> fields = new ArrayList<>();
    Map<String, UnionRewrite> rewrites = new HashMap<>();
    for (Field each : struct.fields()) {
      Fitted fitted =
          of(below(path, each.name()), each.type(), Structs.at(column, List.of(each.name())));
      fields.add(fitted == null ? each : new Field(each.name(), fitted.type));
      if (fitted != null) {
        rewrites.put(each.name(), fitted.rewrite);
      }
    }
    return rewrites.isEmpty()
        ? null
        : new Fitted(
            new Struct(fields),
            UnionRewrite.ofFields(name -> rewrites.getOrDefault(name, UnionRewrite.COPY)));
  }

  /** The other branches keep their names, so that none of their values passes for the column's. */
  private Fitted unwrapped(List<String> path, Struct union, Field branch, ColumnType column) {
    Fitted inner =
        orAsItIs(inside(below(path, branch.name()), branch.type(), column), branch.type());
    ColumnType type = inner.type;
    if (type instanceof Struct struct) {
      Stream<Field> others = union.fields().stream().filter(each -> !each.equals(branch));
      type = new Struct(Stream.concat(struct.fields().stream(), others).toList());
    }
    // A map would take a branch's name for a key.
    Function<String, UnionRewrite> others =
        type instanceof MapOf
            ? name -> UnionRewrite.inList(UnionRewrite.wrapping(name, UnionRewrite.COPY))
            : name -> UnionRewrite.wrapping(name, UnionRewrite.COPY);
    return new Fitted(type, UnionRewrite.unwrapping(branch.name(), inner.rewrite, others));
  }

  /** Null if the column is itself a union, or is like no branch. */
  private static @Nullable Field branchFor(Struct union, ColumnType column) {
    if (column instanceof Struct) {
      return union.fields().stream()
          .filter(each -> sharedFields(each.type(), column) > 0)
          .max(Comparator.comparingLong(each -> sharedFields(each.type(), column)))
          .filter(each -> Structs.field(column, each.name()) == null)
          .filter(each -> sharedFields(union, each.type()) == 0)
          .orElse(null);
    }
    return union.fields().stream()
        .filter(
            each ->
                column.isNested()
                    ? each.type().getClass() == column.getClass()
                    : !each.type().isNested())
        .max(Comparator.comparingInt(each -> likeness(each.type(), column)))
        .orElse(null);
  }

  private static int likeness(ColumnType branch, ColumnType column) {
    return branch.equals(column) ? 2 : branch.isNumber() == column.isNumber() ? 1 : 0;
  }

  private static long sharedFields(ColumnType type, ColumnType other) {
    return type instanceof Struct struct
        ? struct.fields().stream().filter(each -> Structs.field(other, each.name()) != null).count()
        : 0;
  }

  private static Fitted orAsItIs(@Nullable Fitted fitted, ColumnType field) {
    return fitted == null ? new Fitted(field, UnionRewrite.COPY) : fitted;
  }

  private static List<String> below(List<String> path, String step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }
}
