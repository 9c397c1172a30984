package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.values.ValueCursor;
import io.tidewater.operators.format.internal.variant.VariantEncoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What the readers of one tree share while they read a record. */
final class RowInProgress {
  final ValueSlots slots = new ValueSlots();
  final ExtraWriter extra = new ExtraWriter();
  final VariantEncoder variants = new VariantEncoder();
  final UnknownFields unknownFields;

  /** The number of this record among those that the tree has read. */
  long record;

  /** The top-level fields that would have become columns, if they had a value to tell the type. */
  final List<String> untyped = new ArrayList<>();

  /** Whether the {@code delete-when} field has matched. */
  boolean delete;

  /** Whether the record came with a schema. */
  boolean hasSchema;

  /** Whether a value was kept in {@link #extra} because its column cannot hold it. */
  boolean hasMisfit;

  /** How many variants hold the value that is being read. They leave no field unknown. */
  int variantsAround;

  RowInProgress(UnknownFields unknownFields) {
    this.unknownFields = unknownFields;
  }

  /** Forgets whatever a record that failed half-way left behind. */
  void reset(boolean hasSchema) {
    this.hasSchema = hasSchema;
    record++;
    untyped.clear();
    slots.clear();
    extra.reset();
    delete = false;
    hasMisfit = false;
    variantsAround = 0;
  }

  /** Keeps a value that its column cannot hold, and reads to its end. */
  void misfit(ValueCursor cursor, HiddenFields hidden) throws IOException, BadValueException {
    hasMisfit = true;
    extra.add(cursor, hidden);
  }

  /** Whether nothing becomes of a value that no column takes. */
  boolean drops(HiddenFields hidden) {
    return unknownFields == UnknownFields.IGNORE || hidden.isWhole();
  }

  /** Deals with the value of a field that the pipeline does not know. */
  void unknown(ValueCursor cursor, HiddenFields hidden) throws IOException, BadValueException {
    if (unknownFields == UnknownFields.KEEP
        || unknownFields == UnknownFields.IGNORE
        || variantsAround > 0) {
      keepOrSkip(cursor, hidden);
      return;
    }
    String name = cursor.name();
    if (unknownFields == UnknownFields.REJECT) {
      if (hidden.isNothing() || holdsScalar(cursor, hidden)) {
        throw FieldFaults.unknownField(name, "unknown-fields is reject");
      }
    } else if (hasSchema && name.startsWith(SourceFields.UNNAMED)) {
      // It has neither a name nor a type to make a column of.
      misfit(cursor, hidden);
    } else if (holdsScalar(cursor, hidden)) {
      throw FieldFaults.unknownField(
          name,
          "there is no table to add one to; declare the column, or set unknown-fields to keep or"
              + " ignore");
    } else if (!hidden.isWhole() && cursor.context().getNestingDepth() == 1) {
      untyped.add(name);
    }
  }

  /** Deals with a value that no column takes, without rejecting it. */
  void keepOrSkip(ValueCursor cursor, HiddenFields hidden) throws IOException, BadValueException {
    if (unknownFields == UnknownFields.KEEP && !hidden.isWhole() && variantsAround == 0) {
      extra.add(cursor, hidden);
    } else {
      cursor.skipChildren();
    }
  }

  /** Reads to the value's end. The parser's limit on nesting bounds the recursion. */
  private static boolean holdsScalar(ValueCursor cursor, HiddenFields hidden) throws IOException {
    JsonToken token = cursor.token();
    if (hidden.isWhole() || token.isScalarValue()) {
      cursor.skipChildren();
      return !hidden.isWhole() && token != JsonToken.VALUE_NULL;
    }
    boolean found = false;
    while (!cursor.next().isStructEnd()) {
      HiddenFields inMember = hidden;
      if (token == JsonToken.START_OBJECT) {
        inMember = hidden.below(cursor.name());
        cursor.next();
      }
      found |= holdsScalar(cursor, inMember);
    }
    return found;
  }
}
