package io.tidewater.jobs.table.columns;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.sinks.EvolvedRows;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Schema;

/**
 * Says which columns an arranged partial update lacks: its own absent ones, and all of the table's
 * that its reader has not met. For use by one thread.
 */
final class EvolvedAbsence {
  private static final int MAX_KNOWN = 256;

  private final int width;

  /** Where each of the decoder's columns is in an arranged row. */
  private final int[] places;

  private final Map<List<Integer>, List<Integer>> known = new HashMap<>();

  EvolvedAbsence(Schema given, EvolvedRows evolved) {
    this.width = evolved.columns().columns().size();
    this.places = IntStream.range(0, given.columns().size()).map(evolved::position).toArray();
  }

  List<Integer> of(Decoded.Row row) {
    if (row.row().getRowKind() == RowKind.DELETE) {
      return List.of();
    }
    if (known.size() >= MAX_KNOWN) {
      known.clear();
    }
    return known.computeIfAbsent(row.absent(), this::arrange);
  }

  private List<Integer> arrange(List<Integer> absent) {
    BitSet lacking = new BitSet();
    lacking.set(0, width);
    IntStream.of(places).forEach(lacking::clear);
    absent.forEach(position -> lacking.set(places[position]));
    return lacking.stream().boxed().toList();
  }
}
