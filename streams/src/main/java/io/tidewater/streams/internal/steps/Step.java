package io.tidewater.streams.internal.steps;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.streams.functions.RowFunction;
import io.tidewater.streams.functions.RowPredicate;
import java.io.Serializable;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;

/** One of a user's functions, with the columns that it sees. */
sealed interface Step extends Serializable {
  /** Returns whether the row goes on. */
  boolean apply(GenericRowData slots) throws Exception;

  /** What messages call it. */
  String name();

  record Filtering(String name, Map<String, Slot> columns, RowPredicate predicate) implements Step {
    @Override
    public boolean apply(GenericRowData slots) throws Exception {
      return predicate.test(new SlotRow(columns, slots));
    }
  }

  record Mapping(Slot result, Map<String, Slot> columns, RowFunction function) implements Step {
    @Override
    public boolean apply(GenericRowData slots) throws Exception {
      Object value = function.apply(new SlotRow(columns, slots));
      try {
        slots.setField(result.position(), FlinkValues.of(value, result.column().type()));
      } catch (BadValueException e) {
        throw e.at(result.column().name());
      }
      return true;
    }

    @Override
    public String name() {
      return "The map of column " + result.column().name();
    }
  }
}
