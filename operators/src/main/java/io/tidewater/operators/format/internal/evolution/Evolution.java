package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The table that decoders add columns to, and widen columns of. It travels with the job graph. */
public interface Evolution extends Serializable {
  /** Looks at the table. Its columns that go by the names of these are given under those names. */
  Version read(List<Column> wanted) throws BadValueException, UnavailableException;

  /** Takes note of the fields that a topic's rows have, when they start or change. */
  default void note(FieldsSeen seen) throws UnavailableException {}

  /** The table at one moment. */
  interface Version {
    /** The columns that records can fill. */
    Struct columns();

    /**
     * Works out what it takes to hold rows of a shape, and changes nothing.
     *
     * @throws BadValueException if the table cannot be made to
     */
    Step plan(RowShape shape) throws BadValueException;
  }

  /** Changes to a table, perhaps none. */
  interface Step {
    /**
     * Makes them. Empty if the table has changed since it was read, so that it must be read again.
     */
    Optional<Arrangement> take() throws BadValueException, UnavailableException;
  }

  /** Puts rows of the planned shape into the form that the table's sink takes. */
  interface Arrangement {
    /** What a record without its field has in a column, by the column's position in the shape. */
    default Map<Integer, Object> defaults() {
      return Map.of();
    }

    /** The row under the id of its schema. */
    Decoded.Row arrange(Decoded.Row row) throws BadValueException;
  }
}
