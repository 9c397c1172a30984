package io.tidewater.operators.format.internal.jsonschema;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.AnyScale;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Converted;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Elements;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Entries;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Members;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Plain;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Vague;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Combines the shapes of a schema's branches, within a limit on the work. */
final class ShapeMerger {
  private static final int MAX_STEPS = 2_000_000;

  private interface Rule {
    JsonShape apply(JsonShape one, JsonShape other) throws BadValueException;
  }

  private int steps;

  /** For a value that fits one of the two. Objects become one with the fields of both. */
  JsonShape either(JsonShape one, JsonShape other) throws BadValueException {
    if (one == Vague.NULL || other == Vague.NULL) {
      return one == Vague.NULL ? other : one;
    }
    if (one == Vague.ANY || other == Vague.ANY) {
      return Vague.ANY;
    }
    JsonShape nested = nested(one, other, this::either);
    if (nested != null) {
      return nested;
    }
    if (one instanceof Plain first && other instanceof Plain second) {
      return new Plain(wider(first.type(), second.type()));
    }
    boolean isSame =
        (one instanceof Converted first && other instanceof Converted second)
            ? first.annotations().equals(second.annotations())
            : one instanceof AnyScale && other instanceof AnyScale;
    return isSame ? one : Vague.MIXED;
  }

  /** For a value that fits both. */
  JsonShape both(JsonShape one, JsonShape other) throws BadValueException {
    if (one instanceof Vague || other == Vague.ANY) {
      return other == Vague.ANY ? one : other;
    }
    JsonShape nested = nested(one, other, this::both);
    if (nested != null) {
      return nested;
    }
    boolean saysLess =
        one instanceof Plain plain
            ? plain.type() == Simple.STRING || plain.type() == Simple.DOUBLE
            : one instanceof Members members ? members.byName.isEmpty() : one instanceof Entries;
    return saysLess && !(other instanceof Vague) ? other : one;
  }

  /** A scalar type that reads the values of both. */
  static ColumnType wider(ColumnType one, ColumnType other) {
    if (one.equals(other)) {
      return one;
    }
    if (isWhole(one) && isWhole(other)) {
      return Simple.LONG;
    }
    return one.isNumber() && other.isNumber() ? Simple.DOUBLE : Simple.STRING;
  }

  private static boolean isWhole(ColumnType type) {
    return type == Simple.INT || type == Simple.LONG;
  }

  private @Nullable JsonShape nested(JsonShape one, JsonShape other, Rule rule)
      throws BadValueException {
    spend(1);
    if (one instanceof Elements first && other instanceof Elements second) {
      return new Elements(rule.apply(first.element(), second.element()));
    }
    if (one instanceof Entries first && other instanceof Entries second) {
      return new Entries(rule.apply(first.value(), second.value()));
    }
    if (!(one instanceof Members first && other instanceof Members second)) {
      return null;
    }
    spend(first.byName.size() + second.byName.size());
    Map<String, JsonShape> all = new LinkedHashMap<>(first.byName);
    for (Map.Entry<String, JsonShape> member : second.byName.entrySet()) {
      JsonShape known = all.get(member.getKey());
      all.put(
          member.getKey(),
          known == null ? member.getValue() : rule.apply(known, member.getValue()));
    }
    Set<String> nullWhenAdded = new HashSet<>(first.nullWhenAdded);
    nullWhenAdded.addAll(second.nullWhenAdded);
    return new Members(all, nullWhenAdded);
  }

  private void spend(int count) throws BadValueException {
    steps += count;
    if (steps > MAX_STEPS) {
      throw new BadValueException("it has too many branches to merge; declare columns");
    }
  }
}
