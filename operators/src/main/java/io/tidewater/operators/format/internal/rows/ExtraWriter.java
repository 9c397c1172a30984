package io.tidewater.operators.format.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/**
 * Writes {@code _extra}: the record without what the columns took. The objects and arrays around an
 * unknown field are opened only once one turns up, so a record with none costs nothing. Array
 * elements keep their index, with null for the earlier ones that have nothing to keep.
 */
final class ExtraWriter {
  private static final int LARGEST_REUSED_BUFFER = 1 << 16;

  /** For each open level, how many fields or elements it has so far. */
  private final int[] members = new int[RecordLimits.DEPTH + 1];

  private StringBuilder json = new StringBuilder();
  private int openLevels;

  void reset() {
    if (json.capacity() > LARGEST_REUSED_BUFFER) {
      json = new StringBuilder();
    }
    json.setLength(0);
    openLevels = 0;
  }

  /** The finished object, or null if nothing was added. */
  @Nullable StringData take() {
    return json.isEmpty() ? null : StringData.fromBytes(json.toString().getBytes(UTF_8));
  }

  /** Adds the field whose value starts at the current token, and reads to the value's end. */
  void add(ValueCursor cursor, HiddenFields hidden) throws IOException, BadValueException {
    JsonStreamContext context = cursor.context();
    startMember(cursor.token().isStructStart() ? context.getParent() : context);
    copy(cursor, hidden);
  }

  /** Closes the object or array that the current token ends, if it was opened. */
  void leave(ValueCursor cursor) {
    if (openLevels > cursor.context().getNestingDepth()) {
      json.append(cursor.token().asString());
      openLevels--;
    }
  }

  private void startMember(JsonStreamContext container) throws BadValueException {
    int level = container.getNestingDepth();
    if (level > openLevels) {
      if (level > 1) {
        startMember(container.getParent());
      }
      json.append(container.inArray() ? '[' : '{');
      members[level] = 0;
      openLevels = level;
    }
    if (members[level] > 0) {
      json.append(',');
    }
    if (container.inArray()) {
      for (; members[level] < container.getCurrentIndex(); members[level]++) {
        json.append("null,");
      }
    } else {
      appendString(container.getCurrentName());
      json.append(':');
    }
    members[level]++;
  }

  // The parser's limit on nesting bounds the recursion.
  private void copy(ValueCursor cursor, HiddenFields hidden) throws IOException, BadValueException {
    switch (cursor.token()) {
      case START_OBJECT -> copyObject(cursor, hidden);
      case START_ARRAY -> copyArray(cursor, hidden);
      case VALUE_STRING -> {
        CharSequence text = FieldFaults.text(cursor);
        appendString(
            !hidden.isNothing() && NestedText.mayHoldFields(text) ? NestedText.WITHHELD : text);
      }
      default -> json.append(cursor.textCharacters(), cursor.textOffset(), cursor.textLength());
    }
  }

  private void copyObject(ValueCursor cursor, HiddenFields hidden)
      throws IOException, BadValueException {
    Set<String> names = new HashSet<>();
    json.append('{');
    while (cursor.next() == JsonToken.FIELD_NAME) {
      HiddenFields inField = hidden.below(cursor.name());
      if (inField.isWhole()) {
        cursor.next();
        cursor.skipChildren();
        continue;
      }
      if (!names.isEmpty()) {
        json.append(',');
      }
      if (!names.add(cursor.name())) {
        throw FieldFaults.repeatedField();
      }
      appendString(cursor.name());
      json.append(':');
      cursor.next();
      copy(cursor, inField);
    }
    json.append('}');
  }

  private void copyArray(ValueCursor cursor, HiddenFields hidden)
      throws IOException, BadValueException {
    json.append('[');
    for (int i = 0; cursor.next() != JsonToken.END_ARRAY; i++) {
      if (i > 0) {
        json.append(',');
      }
      copy(cursor, hidden);
    }
    json.append(']');
  }

  private void appendString(CharSequence text) throws BadValueException {
    StrictUtf8.requireEncodable(text);
    json.append('"');
    JsonStringEncoder.getInstance().quoteAsString(text, json);
    json.append('"');
  }
}
