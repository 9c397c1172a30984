package io.tidewater.streams.internal.steps;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.streams.functions.RowFunction;
import io.tidewater.streams.functions.RowPredicate;
import io.tidewater.streams.internal.table.RowGuard;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects a stream's steps, and keeps track of the columns that they leave. */
public final class RowSteps {
  private final Map<String, Slot> columns = new LinkedHashMap<>();
  private final Set<String> system = new HashSet<>(Set.of(SystemColumns.EXTRA.name()));

  /** Deletes and watermarks take these from the record, so a row must agree with it. */
  private final Set<String> fixed = new HashSet<>();

  private final List<Step> steps = new ArrayList<>();
  private final Set<String> mapped = new HashSet<>();
  private final boolean isPartial;
  private int slots;
  private int filters;

  public RowSteps(RowShape shape) {
    this.isPartial = shape.isPartial();
    for (Column column : shape.rowColumns()) {
      columns.put(column.name(), new Slot(column, slots++));
    }
    SystemColumns.KAFKA.forEach(column -> system.add(column.name()));
    fixed.addAll(system);
    fixed.addAll(shape.key());
    fixed.addAll(shape.orderBy());
    fixed.add(shape.eventTime());
  }

  public void filter(RowPredicate predicate) {
    filters++;
    steps.add(new Step.Filtering("Filter " + filters, new LinkedHashMap<>(columns), predicate));
  }

  public void map(Column column, RowFunction function) {
    String name = column.name();
    if (isPartial) {
      throw new IllegalArgumentException(
          "Column %s cannot be computed from partial updates, since a function sees one record and not the merged row. Compute it in your queries."
              .formatted(name));
    }
    requireFree(name);
    if (name.isEmpty()) {
      throw new IllegalArgumentException("A column needs a name");
    }
    for (String other : columns.keySet()) {
      if (other.equalsIgnoreCase(name) && !other.equals(name)) {
        throw new IllegalArgumentException(
            "Column " + name + " differs from " + other + " only in case");
      }
    }
    Slot result = new Slot(column, slots++);
    steps.add(new Step.Mapping(result, new LinkedHashMap<>(columns), function));
    columns.put(name, result);
    mapped.add(name);
  }

  public void drop(String name) {
    requireFree(name);
    if (columns.remove(name) == null) {
      throw new IllegalArgumentException(
          "There is no column " + name + " to drop; the row has " + columns.keySet());
    }
  }

  /** The columns that are written: the user's, and then the system's. */
  public List<Column> columns() {
    return output().stream().map(Slot::column).toList();
  }

  /** The names of the columns that a function computes. */
  public Set<String> mapped() {
    return Set.copyOf(mapped);
  }

  /** The format that decodes a record, applies the steps so far, and checks the result. */
  public RecordFormat after(RecordFormat decoding, RowGuard guard) {
    return new SteppedFormat(decoding, List.copyOf(steps), slots, output(), guard);
  }

  private List<Slot> output() {
    return columns.values().stream()
        .sorted(Comparator.comparing(slot -> system.contains(slot.column().name())))
        .toList();
  }

  private void requireFree(String name) {
    if (fixed.contains(name)) {
      throw new IllegalArgumentException(
          "Column %s cannot be changed or dropped, since it is a key, order, event-time or system column. Map it to a column of another name."
              .formatted(name));
    }
  }
}
