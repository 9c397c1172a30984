package io.tidewater.operators.format.internal.connect;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The schemas that one reader has met, by their text. */
final class SchemaCache {
  private static final int MAX_SCHEMAS = 1024;
  private static final int MAX_BYTES = 4 * SchemaParser.MAX_BYTES;
  private static final int RECENT = 8;

  /** A schema, and its JSON. */
  static final class Entry {
    final byte[] text;
    final ConnectSchema schema;

    Entry(byte[] text, ConnectSchema schema) {
      this.text = text;
      this.schema = schema;
    }
  }

  private final PayloadParser json;
  private final Map<ByteBuffer, Entry> entries = new HashMap<>();
  private final Deque<Entry> recent = new ArrayDeque<>();
  private long bytes;

  SchemaCache(PayloadParser json) {
    this.json = json;
  }

  /** A recent schema whose text stands at {@code start}. Its end need not be found by parsing. */
  @Nullable Entry recentAt(byte[] record, int start) {
    for (Entry entry : recent) {
      int length = entry.text.length;
      if (length <= record.length - start
          && Arrays.equals(entry.text, 0, length, record, start, start + length)) {
        return entry;
      }
    }
    return null;
  }

  ConnectSchema get(JsonPayload text) throws BadValueException {
    Entry entry =
        entries.get(ByteBuffer.wrap(text.json(), text.start(), text.end() - text.start()));
    if (entry == null) {
      entry = add(text);
    }
    if (!recent.contains(entry)) {
      recent.addFirst(entry);
      if (recent.size() > RECENT) {
        recent.removeLast();
      }
    }
    return entry.schema;
  }

  private Entry add(JsonPayload text) throws BadValueException {
    SchemaParser parser = new SchemaParser(json);
    ConnectSchema schema = parser.parse(text);
    Entry entry = new Entry(Arrays.copyOfRange(text.json(), text.start(), text.end()), schema);
    if (entries.size() >= MAX_SCHEMAS || bytes >= MAX_BYTES) {
      entries.clear();
      recent.clear();
      bytes = 0;
    }
    entries.put(ByteBuffer.wrap(entry.text), entry);
    bytes += entry.text.length + parser.defaultsBytes();
    return entry;
  }
}
