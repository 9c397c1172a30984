package io.tidewater.operators.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.RowShape.DeleteWhen;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the value at one place in a record, for all the targets at or below that place. */
final class ValueReader {
  private final Reading reading;
  private final ScalarReader[] scalars;
  private final @Nullable ArrayReader array;
  private final @Nullable ObjectReader object;
  private final boolean hasTargets;
  private final boolean needsObject;

  /** The text that means a delete, if this is the {@code delete-when} field. */
  private final @Nullable String deleteText;

  /** Builds the readers below this place; the paths of both arguments start here. */
  ValueReader(List<Target> targets, @Nullable DeleteWhen deleteWhen, Reading reading) {
    List<ScalarReader> scalarReaders = new ArrayList<>();
    List<Target> inArray = new ArrayList<>();
    List<Target> inObject = new ArrayList<>();
    for (Target target : targets) {
      if (target.path().isEmpty() && !target.type().isNested()) {
        scalarReaders.add(new ScalarReader(target.type(), target.slot()));
      } else if (target.path().isEmpty() && target.type() instanceof ListOf) {
        inArray.add(target);
      } else {
        inObject.add(target);
      }
    }
    DeleteWhen below = deleteWhen == null || deleteWhen.field().isEmpty() ? null : deleteWhen;

    this.reading = reading;
    this.scalars = scalarReaders.toArray(ScalarReader[]::new);
    this.array = inArray.isEmpty() ? null : new ArrayReader(inArray, reading);
    this.hasTargets = !targets.isEmpty();
    this.needsObject = !inObject.isEmpty();
    this.object = needsObject || below != null ? new ObjectReader(inObject, below, reading) : null;
    this.deleteText = deleteWhen != null && below == null ? deleteWhen.value() : null;
  }

  /** Reads from the value's first token to its last. */
  void read(JsonParser parser) throws IOException, BadValueException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.VALUE_NULL) {
      if (!hasTargets) {
        reading.keepOrSkip(parser);
      }
      return;
    }
    for (ScalarReader scalar : scalars) {
      reading.slots.put(scalar.slot, scalar.read(parser, reading.hasSchema));
    }
    if (needsObject && token != JsonToken.START_OBJECT) {
      throw Faults.expected("an object", parser);
    }
    if (array != null && token != JsonToken.START_ARRAY) {
      throw Faults.expected("an array", parser);
    }
    if (deleteText != null && token.isScalarValue()) {
      reading.delete = deleteText.contentEquals(Faults.text(parser));
    }

    if (array != null) {
      array.read(parser);
    } else if (object != null && token == JsonToken.START_OBJECT) {
      object.read(parser);
    } else if (!hasTargets && deleteText != null) {
      reading.keepOrSkip(parser);
    } else if (!hasTargets) {
      reading.unknown(parser);
    }
  }
}
