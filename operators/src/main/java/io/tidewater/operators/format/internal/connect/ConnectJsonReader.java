package io.tidewater.operators.format.internal.connect;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.values.JsonCursor;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Takes a value out of Connect's wrapper of {@code schema} and {@code payload}, if it has one. */
public final class ConnectJsonReader implements Encoding.Reader {
  private static final byte[] OPEN = {'{'};
  private static final byte[] COLON = {':'};
  private static final byte[] COMMA = {','};
  private static final byte[] SCHEMA = "\"schema\"".getBytes(US_ASCII);
  private static final byte[] PAYLOAD = "\"payload\"".getBytes(US_ASCII);
  private static final int NO_MATCH = -1;

  private interface Conversion {
    Payload of(JsonPayload payload, ConnectSchema schema) throws BadValueException;
  }

  private record Parts(
      @Nullable JsonPayload schema, @Nullable JsonPayload payload, boolean hasOthers) {}

  private final PayloadParser json = new PayloadParser();
  private final SchemaCache schemas = new SchemaCache(json);

  @Override
  public Payload read(byte[] bytes) throws BadValueException {
    return read(bytes, this::typed);
  }

  @Override
  public Payload skimValue(byte[] value, KafkaRecord record) throws BadValueException {
    return read(value, (payload, schema) -> payload);
  }

  @Override
  public Payload skimKey(byte[] key, KafkaRecord record) throws BadValueException {
    return skimValue(key, record);
  }

  private Payload read(byte[] bytes, Conversion conversion) throws BadValueException {
    RecordLimits.requireRecordSize(bytes);
    JsonPayload whole = JsonPayload.of(bytes);
    JsonPayload text = whole.trimStart();
    int firstName = after(OPEN, bytes, text.start());
    int schemaStart = after(COLON, bytes, after(SCHEMA, bytes, firstName));
    if (schemaStart == NO_MATCH && after(PAYLOAD, bytes, firstName) == NO_MATCH) {
      return whole;
    }
    SchemaCache.Entry known = schemaStart == NO_MATCH ? null : schemas.recentAt(bytes, schemaStart);
    JsonPayload last = known == null ? null : lastPayload(bytes, schemaStart + known.text.length);
    if (known != null && last != null) {
      return conversion.of(last, known.schema);
    }
    Payload unwrapped = unwrap(json.readJson(text, ConnectJsonReader::parts), conversion);
    return unwrapped == null ? whole : unwrapped;
  }

  // A row or a key may well have a column named schema or payload.
  private @Nullable Payload unwrap(Parts parts, Conversion conversion) throws BadValueException {
    JsonPayload schema = parts.schema();
    JsonPayload payload = parts.payload();
    if (payload == null) {
      return null;
    }
    if (schema != null && first(schema) == '{') {
      if (parts.hasOthers()) {
        throw new BadValueException("there are other fields beside schema and payload");
      }
      return conversion.of(payload, schemas.get(schema));
    }
    boolean isWrapper = schema == null ? first(payload) == '{' : first(schema) == 'n';
    return isWrapper && !parts.hasOthers() ? payload : null;
  }

  private Payload typed(JsonPayload payload, ConnectSchema schema) throws BadValueException {
    TypedPayloadBuilder values = new TypedPayloadBuilder();
    ConnectValueReader.read(json, payload, schema, values, RecordLimits.RECORD_BYTES);
    return values.build(schema.type(), schema.written());
  }

  private static Parts parts(JsonCursor cursor) throws IOException, BadValueException {
    JsonPayload schema = null;
    JsonPayload payload = null;
    boolean hasOthers = false;
    for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
      cursor.next();
      JsonPayload value = cursor.skipValue();
      if (name.equals("schema") && schema == null) {
        schema = value;
      } else if (name.equals("payload") && payload == null) {
        payload = value;
      } else if (name.equals("schema") || name.equals("payload")) {
        throw PayloadParser.repeated(name);
      } else {
        hasOthers = true;
      }
    }
    return new Parts(schema, payload, hasOthers);
  }

  /** All between a payload's name and the closing brace. Parsing it shows if it is one value. */
  private static @Nullable JsonPayload lastPayload(byte[] bytes, int schemaEnd) {
    int name = after(COMMA, bytes, skipSpace(bytes, schemaEnd));
    int start = after(COLON, bytes, after(PAYLOAD, bytes, name));
    int end = bytes.length - 1;
    while (JsonPayload.isSpace(bytes[end])) {
      end--;
    }
    boolean matches = start != NO_MATCH && start < end && bytes[end] == '}';
    return matches ? new JsonPayload(bytes, start, end, null) : null;
  }

  /** Where the next token begins, if this one stands at the position. */
  private static int after(byte[] token, byte[] bytes, int position) {
    int end = position + token.length;
    boolean matches =
        position != NO_MATCH
            && end <= bytes.length
            && Arrays.equals(token, 0, token.length, bytes, position, end);
    return matches ? skipSpace(bytes, end) : NO_MATCH;
  }

  private static int skipSpace(byte[] bytes, int start) {
    int position = start;
    while (position < bytes.length && JsonPayload.isSpace(bytes[position])) {
      position++;
    }
    return position;
  }

  private static byte first(JsonPayload value) {
    return value.json()[value.start()];
  }
}
