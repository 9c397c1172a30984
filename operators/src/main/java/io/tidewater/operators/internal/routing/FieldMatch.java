package io.tidewater.operators.internal.routing;

import io.tidewater.operators.decode.RecordField;
import java.io.Serializable;

/** Takes the records in which a field has this text. */
public record FieldMatch(RecordField field, String text) implements Serializable {
  /** The reason under which a table counts the records that it does not take. */
  public static final String NOT_TAKEN = "other-table";
}
