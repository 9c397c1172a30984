package io.tidewater.operators.format.internal.rules;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RowShape;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Finds the columns that a partial update does not carry. An instance serves one thread. */
public final class AbsentColumns {
  private static final int MAX_KNOWN = 256;

  /**
   * The columns that records with the same fields lack.
   *
   * @param positions in the finished row, which has no unstored columns
   * @param computed those of them that an expression fills
   */
  private record Lacking(List<Integer> positions, List<Integer> computed) {}

  private final RowShape stored;
  private final CarriedColumns carried;
  private final List<Column> read;

  /** For each of the columns that are read, whether the last record had its field. */
  private final BooleanSupplier[] fields;

  /** Negative unless the row keeps unknown fields. */
  private final int extra;

  /** By position among the columns that are read, and then a bit for {@code _extra}. */
  private final BitSet missing = new BitSet();

  private final Map<BitSet, Lacking> known = new HashMap<>();

  /** The function gives a test of whether the last record had the field of a column. */
  public AbsentColumns(RowShape stored, Function<Column, BooleanSupplier> presence) {
    this.stored = stored;
    this.carried = new CarriedColumns(stored);
    this.read =
        stored.readColumns().stream()
            .filter(column -> !carried.isAlwaysCarried(column.name()))
            .toList();
    this.fields = read.stream().map(presence).toArray(BooleanSupplier[]::new);
    this.extra =
        stored.unknownFields() == RowShape.UnknownFields.KEEP ? stored.columns().size() : -1;
  }

  /** Takes the finished row of the record that was read last. */
  public Decoded.Row mark(Decoded.Row row) throws BadValueException {
    missing.clear();
    for (int i = 0; i < fields.length; i++) {
      if (!fields[i].getAsBoolean()) {
        missing.set(i);
      }
    }
    if (!row.unchanged().isEmpty() && isPatch(row.unchanged())) {
      return row;
    }
    if (extra >= 0 && row.row().isNullAt(extra)) {
      missing.set(fields.length);
    }
    Lacking lacking = lacking();
    for (int position : lacking.computed) {
      if (!row.row().isNullAt(position)) {
        throw needsInputs(stored.columns().get(position).name());
      }
    }
    return row.lacking(lacking.positions);
  }

  /** A change that lacks only unchanged values must find them, as it must in any table. */
  private boolean isPatch(List<Integer> unchanged) throws BadValueException {
    for (int position : unchanged) {
      String name = stored.columns().get(position).name();
      if (carried.isAlwaysCarried(name)) {
        throw new BadValueException(
                "the database left it out as unchanged, but it is a required column, which every partial update must have")
            .at(name);
      }
    }
    return unchanged.containsAll(lacking().positions);
  }

  private Lacking lacking() {
    Lacking lacking = known.get(missing);
    if (lacking == null) {
      if (known.size() >= MAX_KNOWN) {
        known.clear();
      }
      lacking = workOut();
      known.put((BitSet) missing.clone(), lacking);
    }
    return lacking;
  }

  private Lacking workOut() {
    Set<String> names =
        missing.stream()
            .filter(i -> i < read.size())
            .mapToObj(i -> read.get(i).name())
            .collect(Collectors.toSet());
    List<Integer> positions = new ArrayList<>();
    List<Integer> computed = new ArrayList<>();
    for (int position = 0; position < stored.columns().size(); position++) {
      String name = stored.columns().get(position).name();
      if (!stored.computation().computes(name)) {
        if (names.contains(name)) {
          positions.add(position);
        }
      } else if (!Collections.disjoint(names, carried.needs(name))) {
        positions.add(position);
        computed.add(position);
      }
    }
    if (missing.get(fields.length)) {
      positions.add(extra);
    }
    return new Lacking(List.copyOf(positions), computed);
  }

  private BadValueException needsInputs(String column) {
    return new BadValueException(
            "its expression has a value without %s, which a partial update cannot store; make it null when that is null"
                .formatted(String.join(" and ", carried.needs(column))))
        .at(column);
  }
}
