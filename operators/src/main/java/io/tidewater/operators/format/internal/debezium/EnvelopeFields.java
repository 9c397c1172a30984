package io.tidewater.operators.format.internal.debezium;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one pass over a record's value finds. It may turn out to be no envelope. */
final class EnvelopeFields {
  private static final Set<String> TRANSACTION_FIELDS =
      Set.of("status", "id", "ts_ms", "event_count", "data_collections");
  private static final Set<String> HEARTBEAT_FIELDS = Set.of("ts_ms", "ts_us", "ts_ns");

  /** The row before or after a change. */
  record Image(Payload row, boolean hasMarkers) {}

  @Nullable String op;
  @Nullable String processedAt;
  @Nullable Image before;
  @Nullable Image after;
  SourceBlock source = SourceBlock.NONE;

  /** Why a field that should hold an object or null does not. */
  @Nullable BadValueException misfit;

  private final Set<String> names = new HashSet<>();
  private boolean isNull;
  private boolean beginsOrEnds;

  private EnvelopeFields() {}

  static EnvelopeFields read(Payload value, ValueCursor cursor, UnavailableMarkers markers)
      throws IOException, BadValueException {
    EnvelopeFields envelope = new EnvelopeFields();
    envelope.isNull = cursor.isAt(JsonToken.VALUE_NULL);
    if (!cursor.isAt(JsonToken.START_OBJECT)) {
      cursor.skipChildren();
      return envelope;
    }
    for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
      if (!envelope.names.add(name)) {
        throw PayloadParser.repeated(name);
      }
      if (cursor.next() != JsonToken.VALUE_NULL) {
        envelope.readField(name, value, cursor, markers);
      }
    }
    return envelope;
  }

  boolean isChange() {
    return op != null && (has("source") || has("before") || has("after"));
  }

  /** The word for a record of Debezium's that is not about a table's rows, if this is one. */
  @Nullable String otherKind() {
    if (isNull) {
      return "tombstone";
    } else if (has("ts_ms") && HEARTBEAT_FIELDS.containsAll(names)) {
      return "heartbeat";
    } else if ((has("ddl") || has("tableChanges")) && (has("source") || has("databaseName"))) {
      return "schema-change";
    }
    boolean isTransaction =
        beginsOrEnds && (TRANSACTION_FIELDS.containsAll(names) || has("data_collections"));
    return isTransaction ? "transaction" : null;
  }

  private boolean has(String name) {
    return names.contains(name);
  }

  private void readField(String name, Payload value, ValueCursor cursor, UnavailableMarkers markers)
      throws IOException, BadValueException {
    switch (name) {
      case "op" -> op = cursor.text();
      case "ts_ms" -> processedAt = cursor.text();
      case "status" -> beginsOrEnds = "BEGIN".equals(cursor.text()) || "END".equals(cursor.text());
      case "source" ->
          source = isObject(name, cursor) ? SourceBlock.read(cursor) : SourceBlock.NONE;
      case "before" -> before = isObject(name, cursor) ? image(name, value, cursor, markers) : null;
      case "after" -> after = isObject(name, cursor) ? image(name, value, cursor, markers) : null;
      default -> {}
    }
    cursor.skipChildren();
  }

  private boolean isObject(String name, ValueCursor cursor) {
    if (cursor.isAt(JsonToken.START_OBJECT)) {
      return true;
    }
    misfit =
        new BadValueException(name + ": " + PayloadParser.expected("an object", cursor).reason());
    return false;
  }

  private static Image image(
      String name, Payload value, ValueCursor cursor, UnavailableMarkers markers)
      throws IOException {
    int start = cursor.position();
    boolean hasMarkers = false;
    while (cursor.nextName() != null) {
      cursor.next();
      hasMarkers |= markers.skip(cursor);
    }
    Payload row = cursor.since(start).withSchema(rowType(name, value.schema()), value.written());
    return new Image(row, hasMarkers);
  }

  /** The type of this image, or else of the other. */
  private static @Nullable ColumnType rowType(String name, @Nullable ColumnType envelope) {
    ColumnType other = null;
    if (envelope instanceof ColumnType.Struct struct) {
      for (ColumnType.Field field : struct.fields()) {
        if (field.name().equals(name)) {
          return field.type();
        } else if (field.name().equals("before") || field.name().equals("after")) {
          other = field.type();
        }
      }
    }
    return other;
  }
}
