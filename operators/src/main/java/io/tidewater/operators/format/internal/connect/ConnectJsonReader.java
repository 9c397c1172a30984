package io.tidewater.operators.format.internal.connect;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonParser;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.values.StrictJson;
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

  private record Parts(@Nullable Payload schema, @Nullable Payload payload, boolean hasOthers) {}

  private final StrictJson json = new StrictJson();
  private final SchemaCache schemas = new SchemaCache(json);

  @Override
  public Payload read(byte[] bytes) throws BadValueException {
    RecordLimits.requireRecordSize(bytes);
    Payload whole = Payload.of(bytes);
    Payload text = StrictJson.trimStart(whole);
    int firstName = after(OPEN, bytes, text.start());
    int schemaStart = after(COLON, bytes, after(SCHEMA, bytes, firstName));
    if (schemaStart == NO_MATCH && after(PAYLOAD, bytes, firstName) == NO_MATCH) {
      return whole;
    }
    SchemaCache.Entry known = schemaStart == NO_MATCH ? null : schemas.recentAt(bytes, schemaStart);
    Payload last = known == null ? null : lastPayload(bytes, schemaStart + known.text.length);
    if (known != null && last != null) {
      return transcode(last, known.schema);
    }
    Payload unwrapped = unwrap(json.read(text, parser -> parts(text, parser)));
    return unwrapped == null ? whole : unwrapped;
  }

  // A row or a key may well have a column named schema or payload.
  private @Nullable Payload unwrap(Parts parts) throws BadValueException {
    Payload schema = parts.schema();
    Payload payload = parts.payload();
    if (payload == null) {
      return null;
    }
    if (schema != null && first(schema) == '{') {
      if (parts.hasOthers()) {
        throw new BadValueException("there are other fields beside schema and payload");
      }
      return transcode(payload, schemas.get(schema));
    }
    boolean isWrapper = schema == null ? first(payload) == '{' : first(schema) == 'n';
    return isWrapper && !parts.hasOthers() ? payload : null;
  }

  private Payload transcode(Payload payload, ConnectSchema schema) throws BadValueException {
    byte[] bytes =
        ConnectValueReader.run(json, payload, schema, new Output(RecordLimits.RECORD_BYTES));
    return new Payload(bytes, 0, bytes.length, schema.type(), schema.written());
  }

  private static Parts parts(Payload text, JsonParser parser)
      throws IOException, BadValueException {
    Payload schema = null;
    Payload payload = null;
    boolean hasOthers = false;
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      Payload value = StrictJson.skip(text, parser);
      if (name.equals("schema") && schema == null) {
        schema = value;
      } else if (name.equals("payload") && payload == null) {
        payload = value;
      } else if (name.equals("schema") || name.equals("payload")) {
        throw StrictJson.repeated(name);
      } else {
        hasOthers = true;
      }
    }
    return new Parts(schema, payload, hasOthers);
  }

  /** All between a payload's name and the closing brace. Parsing it shows if it is one value. */
  private static @Nullable Payload lastPayload(byte[] bytes, int schemaEnd) {
    int name = after(COMMA, bytes, skipSpace(bytes, schemaEnd));
    int start = after(COLON, bytes, after(PAYLOAD, bytes, name));
    int end = bytes.length - 1;
    while (StrictJson.isSpace(bytes[end])) {
      end--;
    }
    boolean matches = start != NO_MATCH && start < end && bytes[end] == '}';
    return matches ? new Payload(bytes, start, end, null) : null;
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
    while (position < bytes.length && StrictJson.isSpace(bytes[position])) {
      position++;
    }
    return position;
  }

  private static byte first(Payload value) {
    return value.json()[value.start()];
  }
}
