package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RowShape.DeleteWhen;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.format.internal.values.JsonScanner;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the value at one place in a record, for all the targets at or below that place. */
final class ValueReader {
  private final RowInProgress reading;
  private final HiddenFields hidden;
  private final ScalarReader[] scalars;
  private final ColumnTarget[] variants;
  private final @Nullable ArrayReader array;
  private final @Nullable ObjectReader object;
  private final boolean hasTargets;
  private final boolean needsObject;
  private final boolean keepsMisfits;

  /** Whether a column reads this place as text, although a private field lies below it. */
  private final boolean mayExpose;

  /** Whether the record's schema gives this place a type that its column cannot stand for. */
  private final boolean isForeign;

  /** The text that means a delete, if this is the {@code delete-when} field. */
  private final @Nullable String deleteText;

  /** Builds the readers below this place; the paths of the arguments start here. */
  ValueReader(
      List<ColumnTarget> all,
      @Nullable DeleteWhen deleteWhen,
      HiddenFields hidden,
      RowInProgress reading) {
    List<ColumnTarget> targets =
        hidden.isWhole() ? all.stream().filter(each -> each.options().tokenized()).toList() : all;
    List<ScalarReader> scalarReaders = new ArrayList<>();
    List<ColumnTarget> asVariant = new ArrayList<>();
    List<ColumnTarget> inArray = new ArrayList<>();
    List<ColumnTarget> inObject = new ArrayList<>();
    for (ColumnTarget target : targets) {
      ColumnType type = target.type();
      if (!target.path().isEmpty() || type instanceof Struct || type instanceof MapOf) {
        inObject.add(target);
      } else if (target.isRead() && type instanceof ListOf) {
        inArray.add(target);
      } else if (target.isRead() && type == ColumnType.Simple.VARIANT) {
        asVariant.add(target);
      } else if (target.isRead()) {
        scalarReaders.add(
            new ScalarReader(type, target.options(), target.tolerance(), target.slot()));
      }
    }
    DeleteWhen below = deleteWhen == null || deleteWhen.field().isEmpty() ? null : deleteWhen;

    this.reading = reading;
    this.hidden = hidden;
    this.scalars = scalarReaders.toArray(ScalarReader[]::new);
    this.mayExpose = scalars.length > 0 && !hidden.paths().isEmpty();
    this.variants = asVariant.toArray(ColumnTarget[]::new);
    this.array = inArray.isEmpty() ? null : new ArrayReader(inArray, hidden, reading);
    this.hasTargets = targets.stream().anyMatch(ColumnTarget::isRead);
    this.needsObject = inObject.stream().anyMatch(ColumnTarget::isRead);
    this.object =
        needsObject || below != null ? new ObjectReader(inObject, below, hidden, reading) : null;
    this.deleteText = deleteWhen != null && below == null ? deleteWhen.value() : null;
    List<ColumnTarget> read = targets.stream().filter(ColumnTarget::isRead).toList();
    this.keepsMisfits =
        hasTargets
            && below == null
            && read.stream().allMatch(each -> each.path().isEmpty() && each.tolerance().keeps());
    this.isForeign =
        read.stream()
            .anyMatch(each -> each.path().isEmpty() && each.tolerance().isForeignTo(each.type()));
  }

  /** Null if nothing wants an object here. */
  @Nullable ObjectReader object() {
    return object;
  }

  /** Whether the value counts for anything, so that a second one would contradict it. */
  boolean takesValue() {
    return hasTargets || object != null || deleteText != null;
  }

  /** Reads the same from plain text. False to give the record up. */
  boolean skim(JsonScanner text) throws BadValueException {
    if (object != null && !isForeign && variants.length == 0 && text.startsObject()) {
      return scalars.length == 0 && array == null && deleteText == null && object.skim(text);
    }
    JsonScanner.Scalar found = text.scalar();
    if (found == JsonScanner.Scalar.NULL && hasTargets) {
      return true;
    }
    if (found == JsonScanner.Scalar.NONE
        || isForeign
        || mayExpose
        || object != null
        || array != null
        || variants.length > 0
        || !(hasTargets || reading.drops(hidden))) {
      return false;
    }
    for (ScalarReader scalar : scalars) {
      Object value = scalar.skim(text, found == JsonScanner.Scalar.STRING);
      if (value == null) {
        return false;
      }
      reading.slots.put(scalar.slot, value);
    }
    if (deleteText != null && found != JsonScanner.Scalar.NULL) {
      reading.delete = deleteText.equals(text.text());
    }
    return true;
  }

  /** Reads from the value's first token to its last. */
  void read(ValueCursor cursor) throws IOException, BadValueException {
    JsonToken token = cursor.token();
    if (token == JsonToken.VALUE_NULL) {
      if (!hasTargets) {
        reading.keepOrSkip(cursor, hidden);
      }
      return;
    }
    if (deleteText != null && token.isScalarValue()) {
      reading.delete = deleteText.contentEquals(FieldFaults.text(cursor));
    }
    if (mayExpose && token == JsonToken.VALUE_STRING) {
      requireNoFields(cursor.text());
    }
    if (!fits(cursor)) {
      reading.misfit(cursor, hidden);
    } else if (variants.length > 0) {
      readVariants(cursor);
    } else if (array != null) {
      array.read(cursor);
    } else if (object != null && token == JsonToken.START_OBJECT) {
      object.read(cursor);
    } else if (!hasTargets && deleteText != null) {
      reading.keepOrSkip(cursor, hidden);
    } else if (!hasTargets) {
      reading.unknown(cursor, hidden);
    }
  }

  /** The pipeline file refuses such a column, but not one that a later record adds. */
  private static void requireNoFields(String text) throws BadValueException {
    if (NestedText.mayHoldFields(text) && !text.equals(NestedText.WITHHELD)) {
      throw new BadValueException(
          "as a string, it would hold a private field in clear; add it to privacy.drop, or declare its other fields as columns");
    }
  }

  /**
   * An object or an array that others want too is read once for them, and again for each variant.
   */
  private void readVariants(ValueCursor cursor) throws IOException, BadValueException {
    Payload shared =
        cursor.token().isStructStart() && (variants.length > 1 || array != null || object != null)
            ? readParts(cursor)
            : null;
    for (ColumnTarget target : variants) {
      boolean isText =
          cursor.isAt(JsonToken.VALUE_STRING)
              && ColumnOptions.JSON.equals(target.options().format());
      Object variant =
          isText
              ? reading.variants.parse(cursor.text(), hidden)
              : shared != null
                  ? reading.variants.encode(shared, hidden)
                  : reading.variants.encode(cursor, hidden);
      if (variant != null) {
        reading.slots.put(target.slot(), variant);
      }
    }
  }

  private Payload readParts(ValueCursor cursor) throws IOException, BadValueException {
    int start = cursor.position();
    reading.variantsAround++;
    if (array != null) {
      array.read(cursor);
    } else if (object != null && cursor.isAt(JsonToken.START_OBJECT)) {
      object.read(cursor);
    } else {
      cursor.skipChildren();
    }
    reading.variantsAround--;
    return cursor.since(start);
  }

  /** Reads a scalar, or checks the start of another value. False if {@code _extra} must keep it. */
  private boolean fits(ValueCursor cursor) throws IOException, BadValueException {
    try {
      return readFirstToken(cursor);
    } catch (BadValueException fault) {
      if (!keepsMisfits || needsWidening(cursor)) {
        throw fault;
      }
      return false;
    }
  }

  private boolean readFirstToken(ValueCursor cursor) throws IOException, BadValueException {
    if (isForeign && reading.hasSchema) {
      throw new BadValueException("the record's schema gives it another type than its column has");
    }
    boolean isExact = true;
    for (ScalarReader scalar : scalars) {
      reading.slots.put(scalar.slot, scalar.read(cursor, reading.hasSchema));
      isExact &= !scalar.hasRounded;
    }
    if (needsObject && !cursor.isAt(JsonToken.START_OBJECT)) {
      throw FieldFaults.expected("an object", cursor);
    }
    if (array != null && !cursor.isAt(JsonToken.START_ARRAY)) {
      throw FieldFaults.expected("an array", cursor);
    }
    return isExact;
  }

  /** Without a schema, it takes a fault to have a column widened. */
  private boolean needsWidening(ValueCursor cursor) throws IOException {
    return reading.unknownFields == UnknownFields.ADD
        && !reading.hasSchema
        && scalars.length > 0
        && scalars[0].isTooNarrowFor(cursor);
  }
}
