package io.tidewater.operators.format.internal.debezium;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.debezium.ChangeOutline.Fields;
import io.tidewater.operators.format.internal.debezium.ChangeOutline.Kind;
import io.tidewater.operators.format.internal.debezium.ChangeOutline.Value;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@link ChangeOutline}s. An instance serves one thread. This is public only for Tidewater's
 * own jobs.
 */
public final class OutlineReader {
  private static final Set<String> ROW_OPS = Set.of("c", "u", "d", "r");
  private static final int LONGEST_ZERO = 48;
  private static final int LENGTH_BYTES = 4;

  /**
   * Empty text and bytes, a zero as digits or as a decimal's bytes, the nil UUID, and the epoch.
   */
  private static final Pattern ZERO =
      Pattern.compile(
          "|\\{}|\\[]|AA==|0(\\.0*)?|0{8}(-0{4}){3}-0{12}"
              + "|1970-01-01Z?|(1970-01-01T)?00:00(:00(\\.0+)?)?(Z|\\+00:00)?");

  private final PayloadParser parser = new PayloadParser();
  private final UnavailableMarkers markers;

  public OutlineReader(ChangeLog log) {
    this.markers = new UnavailableMarkers(log.unavailableValue());
  }

  /** Null if the value is no change of a row. */
  public @Nullable ChangeOutline read(Payload value) throws BadValueException {
    EnvelopeFields envelope =
        parser.read(value, cursor -> EnvelopeFields.read(value, cursor, markers));
    String op = envelope.op;
    if (op == null || !envelope.isChange() || !ROW_OPS.contains(op)) {
      return null;
    }
    SourceBlock source = envelope.source;
    boolean isPostgres = ConnectorKind.of(source) == ConnectorKind.POSTGRES;
    String lsn = source.get("lsn");
    return new ChangeOutline(
        op.equals("c") && source.isSnapshot() ? "r" : op,
        isPostgres,
        isPostgres && lsn != null && lsn.matches("\\d{1,18}")
            ? Long.parseLong(lsn)
            : ChangeOutline.NO_LSN,
        source.committedAt(),
        envelope.before == null ? Fields.NONE : fields(envelope.before.row()),
        envelope.after == null ? Fields.NONE : fields(envelope.after.row()));
  }

  /** The fields of an object. Any other value has none. */
  public Fields fields(Payload object) throws BadValueException {
    return parser.read(
        object,
        cursor -> {
          Map<String, Value> fields = new HashMap<>();
          if (!cursor.isAt(JsonToken.START_OBJECT)) {
            cursor.skipChildren();
            return Fields.NONE;
          }
          for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
            cursor.next();
            fields.putIfAbsent(Fields.fold(name), value(cursor));
          }
          return new Fields(fields);
        });
  }

  private Value value(ValueCursor cursor) throws IOException, BadValueException {
    int start = cursor.position();
    boolean isNested = cursor.token().isStructStart();
    Kind scalar = isNested ? Kind.NESTED : kindOfScalar(cursor);
    long scalarBytes = bytesOfToken(cursor);
    boolean isMarker = markers.skip(cursor);
    Payload value = cursor.since(start);
    if (isMarker || !isNested) {
      return new Value(isMarker ? Kind.MARKER : scalar, scalarBytes, value);
    }
    long bytes = parser.read(value, OutlineReader::bytesOfNested);
    return new Value(bytes == 0 ? Kind.ZERO : Kind.NESTED, bytes, value);
  }

  private static Kind kindOfScalar(ValueCursor cursor) throws IOException {
    if (cursor.isAt(JsonToken.VALUE_NULL)) {
      return Kind.NULL;
    }
    boolean isZero =
        cursor.isAt(JsonToken.VALUE_FALSE)
            || (cursor.textLength() <= LONGEST_ZERO && ZERO.matcher(cursor.text()).matches());
    return isZero ? Kind.ZERO : Kind.SCALAR;
  }

  private static long bytesOfNested(ValueCursor cursor) throws IOException {
    long bytes = 0;
    while (!cursor.context().inRoot()) {
      cursor.next();
      bytes += bytesOfToken(cursor);
    }
    return bytes;
  }

  private static long bytesOfToken(ValueCursor cursor) throws IOException {
    return switch (cursor.token()) {
      case VALUE_STRING -> LENGTH_BYTES + cursor.textLength();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> Long.BYTES;
      case VALUE_TRUE, VALUE_FALSE -> 1;
      default -> 0;
    };
  }
}
