package io.tidewater.operators.json;

import com.fasterxml.jackson.core.JsonParser;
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

  Reading(UnknownFields unknownFields) {
    this.unknownFields = unknownFields;
  }

  /** Forgets whatever a record that failed half-way left behind. */
  void reset() {
    slots.clear();
    extra.reset();
    delete = false;
  }

  /** Deals with the value of a field that the pipeline does not know. */
  void unknown(JsonParser parser) throws IOException, BadValueException {
    if (unknownFields == UnknownFields.REJECT) {
      throw new BadValueException("no column takes this field, and unknown-fields is reject");
    }
    keepOrSkip(parser);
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
