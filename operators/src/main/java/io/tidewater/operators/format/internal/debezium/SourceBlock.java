package io.tidewater.operators.format.internal.debezium;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** What an envelope's {@code source} says of where and when a change happened, as text. */
final class SourceBlock {
  static final SourceBlock NONE = new SourceBlock();

  private static final Set<String> WANTED =
      Set.of(
          "connector",
          "name",
          "db",
          "schema",
          "table",
          "collection",
          "ord",
          "server_id",
          "gtid",
          "snapshot",
          "ts_ms",
          "ts_sec",
          "ts_usec",
          "file",
          "pos",
          "row",
          "lsn",
          "sequence",
          "commit_lsn",
          "change_lsn",
          "event_serial_no",
          "commit_scn",
          "scn");

  /** The last millisecond of the year 9999. */
  private static final long LAST_MILLI = 253_402_300_799_999L;

  private final Map<String, @Nullable String> fields = new HashMap<>();

  private SourceBlock() {}

  static SourceBlock read(ValueCursor cursor) throws IOException, BadValueException {
    SourceBlock source = new SourceBlock();
    for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
      JsonToken token = cursor.next();
      if (WANTED.contains(name)) {
        if (source.has(name)) {
          throw PayloadParser.repeated("source." + name);
        }
        // The text of an object or array is its bracket, which is refused where it is needed.
        source.fields.put(name, token == JsonToken.VALUE_NULL ? null : cursor.text());
      }
      cursor.skipChildren();
    }
    return source;
  }

  boolean has(String name) {
    return fields.containsKey(name);
  }

  @Nullable String get(String name) {
    return fields.get(name);
  }

  /** The field's text; empty if it is absent or null. */
  String text(String name) {
    String text = fields.get(name);
    return text == null ? "" : text;
  }

  /** The database, schema and name of the table, as far as they are given, joined by dots. */
  String table() {
    StringJoiner name = new StringJoiner(".");
    for (String part :
        List.of(text("db"), text("schema"), text(isOfMongoDb() ? "collection" : "table"))) {
      if (!part.isEmpty()) {
        name.add(part);
      }
    }
    return name.toString();
  }

  boolean isOfMongoDb() {
    return ConnectorKind.of(this) == ConnectorKind.MONGODB;
  }

  boolean isSnapshot() {
    String snapshot = get("snapshot");
    return snapshot != null && !snapshot.equalsIgnoreCase("false");
  }

  /** In epoch milliseconds, or {@link Decoded#NO_EVENT_TIME}. */
  long committedAt() throws BadValueException {
    if (get("ts_ms") != null) {
      return millis("source.ts_ms", get("ts_ms"), 1000);
    }
    return get("ts_usec") != null
        ? millis("source.ts_usec", get("ts_usec"), 1_000_000)
        : millis("source.ts_sec", get("ts_sec"), 1);
  }

  /** Connectors write zero for a time that they do not know. */
  static long millis(String field, @Nullable String text, long perSecond) throws BadValueException {
    try {
      long time = text == null ? 0 : Long.parseLong(text);
      long millis = perSecond == 1 ? Math.multiplyExact(time, 1000) : time / (perSecond / 1000);
      if (time < 0 || millis > LAST_MILLI) {
        throw notATime(field);
      }
      return time == 0 ? Decoded.NO_EVENT_TIME : millis;
    } catch (NumberFormatException | ArithmeticException e) {
      throw notATime(field);
    }
  }

  private static BadValueException notATime(String field) {
    return new BadValueException("it is not an epoch time from 1970 to 9999").at(field);
  }
}
