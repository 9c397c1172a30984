package io.tidewater.operators.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import java.io.IOException;

/** What the readers of one tree share while they read a record. */
final class Reading {
  final Slots slots = new Slots();
  final ExtraWriter extra = new ExtraWriter();
  final UnknownFields unknownFields;

  /** Whether the {@code delete-when} field has matched. */
  boolean delete;

  /** Whether the record came with a schema. */
  boolean hasSchema;

  Reading(UnknownFields unknownFields) {
    this.unknownFields = unknownFields;
  }

  /** Forgets whatever a record that failed half-way left behind. */
  void reset(boolean hasSchema) {
    this.hasSchema = hasSchema;
    slots.clear();
    extra.reset();
    delete = false;
  }

  /** Deals with the value of a field that the pipeline does not know. */
  void unknown(JsonParser parser) throws IOException, BadValueException {
    if (unknownFields == UnknownFields.REJECT) {
      throw new BadValueException("no column takes this field, and unknown-fields is reject");
    }
    if (unknownFields != UnknownFields.ADD) {
      keepOrSkip(parser);
    } else if (holdsScalar(parser)) {
      throw new BadValueException(
          "no column takes this field, and there is no table to add one to; declare the column, or"
              + " set unknown-fields to keep or ignore");
    }
  }

  /** Reads up to the value's first scalar, or else to its end. */
  private static boolean holdsScalar(JsonParser parser) throws IOException {
    int depth = 0;
    for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
      if (token.isScalarValue() && token != JsonToken.VALUE_NULL) {
        return true;
      }
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (depth == 0) {
        return false;
      }
    }
  }

  /** Deals with a value that no column takes, without rejecting it. */
  void keepOrSkip(JsonParser parser) throws IOException, BadValueException {
    if (unknownFields == UnknownFields.KEEP) {
      extra.add(parser);
    } else {
      parser.skipChildren();
    }
  }
}
