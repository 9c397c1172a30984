package io.tidewater.operators.format.internal.debezium;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.StrictJson;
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

  static EnvelopeFields read(Payload text, JsonParser parser, UnavailableMarkers markers)
      throws IOException, BadValueException {
    EnvelopeFields envelope = new EnvelopeFields();
    envelope.isNull = parser.hasToken(JsonToken.VALUE_NULL);
    if (!parser.hasToken(JsonToken.START_OBJECT)) {
      parser.skipChildren();
      return envelope;
    }
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      if (!envelope.names.add(name)) {
        throw StrictJson.repeated(name);
      }
      if (parser.nextToken() != JsonToken.VALUE_NULL) {
        envelope.readField(name, text, parser, markers);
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

  private void readField(String name, Payload text, JsonParser parser, UnavailableMarkers markers)
      throws IOException, BadValueException {
    switch (name) {
      case "op" -> op = parser.getText();
      case "ts_ms" -> processedAt = parser.getText();
      case "status" ->
          beginsOrEnds = "BEGIN".equals(parser.getText()) || "END".equals(parser.getText());
      case "source" ->
          source = isObject(name, parser) ? SourceBlock.read(parser) : SourceBlock.NONE;
      case "before" -> before = isObject(name, parser) ? image(name, text, parser, markers) : null;
      case "after" -> after = isObject(name, parser) ? image(name, text, parser, markers) : null;
      default -> {}
    }
    parser.skipChildren();
  }

  private boolean isObject(String name, JsonParser parser) {
    if (parser.hasToken(JsonToken.START_OBJECT)) {
      return true;
    }
    String reason = name + ": " + StrictJson.expected("an object", parser).reason();
    boolean isDocument = parser.hasToken(JsonToken.VALUE_STRING) && !name.equals("source");
    misfit =
        new BadValueException(
            isDocument
                ? reason
                    + "; for MongoDB, give the connector the ExtractNewDocumentState transform"
                    + " and set source.format to json or avro"
                : reason);
    return false;
  }

  private static Image image(
      String name, Payload text, JsonParser parser, UnavailableMarkers markers) throws IOException {
    int start = StrictJson.tokenStart(text, parser);
    boolean hasMarkers = false;
    while (parser.nextFieldName() != null) {
      parser.nextToken();
      hasMarkers |= markers.skip(parser);
    }
    int end = StrictJson.since(start, text, parser).end();
    return new Image(
        new Payload(text.json(), start, end, rowType(name, text.schema()), text.written()),
        hasMarkers);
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
