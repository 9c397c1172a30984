package io.tidewater.operators.format.internal.redact;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.redact.Blanker.Piece;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of a record's key or value, whatever its encoding. */
public final class RecordFields {
  /** Debezium's row before a change. */
  public static final String BEFORE = "before";

  /** Debezium's row after it. */
  public static final String AFTER = "after";

  private interface Edit {
    byte[] apply(Blanks blanks) throws BadValueException, UnavailableException;
  }

  private interface Search {
    byte[] remove(Blanks scope, Predicate<String> isUnwanted) throws BadValueException;
  }

  private final List<LeafField> leaves;
  private final Edit edit;
  private final @Nullable Search search;

  private RecordFields(List<LeafField> leaves, Edit edit, @Nullable Search search) {
    this.search = search;
    this.leaves = leaves;
    this.edit = edit;
  }

  /** All scalars, in the record's order. */
  public List<LeafField> leaves() {
    return leaves;
  }

  /** Whether they are those of Debezium's envelope. */
  public boolean isEnvelope() {
    return has("op") && (has("source") || has(BEFORE) || has(AFTER));
  }

  /** The bytes with blanks, in the same encoding; null if that cannot be done. */
  public byte @Nullable [] with(Blanks blanks) throws UnavailableException {
    try {
      return edit.apply(blanks);
    } catch (BadValueException e) {
      return null;
    }
  }

  /** The bytes without these texts, where the scope covers them; null unless they are JSON. */
  public byte @Nullable [] without(Blanks scope, Predicate<String> isUnwanted) {
    try {
      return search == null ? null : search.remove(scope, isUnwanted);
    } catch (BadValueException e) {
      return null;
    }
  }

  private boolean has(String name) {
    return leaves.stream().anyMatch(leaf -> leaf.path().get(0).equals(name));
  }

  /** Reads the keys or the values of records. For use by one thread. */
  public static final class Reader {
    private final Piece part;
    private final List<Encoding.Reader> encodings;
    private final PayloadParser json = new PayloadParser();

    /** It reads JSON too, since a dead letter need not be in its topic's encoding. */
    public Reader(Encoding encoding, Piece part) {
      this.part = part;
      this.encodings = List.of(encoding.newReader(), new ConnectJson().newReader());
    }

    /** Null if the record lacks the part, or it does not parse as an object. */
    public @Nullable RecordFields of(KafkaRecord record) throws UnavailableException {
      byte[] bytes = part == Piece.KEY ? record.key() : record.value();
      for (int i = 0; bytes != null && i < encodings.size(); i++) {
        try {
          return read(encodings.get(i), bytes, record);
        } catch (BadValueException e) {
          // The next encoding may do.
        }
      }
      return null;
    }

    private RecordFields read(Encoding.Reader encoding, byte[] bytes, KafkaRecord record)
        throws BadValueException, UnavailableException {
      if (encoding instanceof FramedJson framed) {
        JsonPayload text = part == Piece.KEY ? framed.skimKey(bytes, record) : framed.skimValue(bytes, record);
        return ofJson(framedLeaves(encoding, text, record), text, List.of());
      }
      Payload payload = payloadOf(encoding, bytes, record);
      List<LeafField> leaves = leavesOf(payload);
      if (encoding instanceof Blanker blanker) {
        return new RecordFields(leaves, blanks -> blanker.blank(bytes, record, part, blanks), null);
      }
      JsonPayload text = JsonPayload.of(bytes);
      return ofJson(leaves, text, payload.equals(text) ? List.of() : List.of("payload"));
    }

    /** As they are written, and also as their schema converts them, if it does. */
    private List<LeafField> framedLeaves(Encoding.Reader encoding, JsonPayload text, KafkaRecord record)
        throws BadValueException, UnavailableException {
      List<LeafField> written = leavesOf(text);
      try {
        return Stream.concat(leavesOf(payloadOf(encoding, text.json(), record)).stream(), written.stream())
            .distinct()
            .toList();
      } catch (BadValueException e) {
        return written;
      }
    }

    private Payload payloadOf(Encoding.Reader encoding, byte[] bytes, KafkaRecord record)
        throws BadValueException, UnavailableException {
      return part == Piece.KEY ? encoding.readKey(bytes, record) : encoding.readValue(bytes, record);
    }

    private List<LeafField> leavesOf(Payload payload) throws BadValueException {
      return json.read(
          payload,
          cursor -> {
            if (!cursor.isAt(JsonToken.START_OBJECT)) {
              throw PayloadParser.expected("an object", cursor);
            }
            List<LeafField> found = new ArrayList<>();
            collect(cursor, List.of(), found);
            return found;
          });
    }

    private RecordFields ofJson(List<LeafField> leaves, JsonPayload text, List<String> wrapper) {
      List<List<String>> root = List.of(wrapper);
      return new RecordFields(
          leaves,
          blanks -> JsonBlanks.apply(json, text, blanks.within(root)),
          (scope, isUnwanted) -> JsonMentions.remove(json, text, scope.within(root), isUnwanted));
    }

    private static void collect(ValueCursor cursor, List<String> path, List<LeafField> found)
        throws IOException {
      if (cursor.isAt(JsonToken.START_OBJECT)) {
        for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
          cursor.next();
          collect(
              cursor, Stream.concat(path.stream(), Stream.of(Blanks.fold(name))).toList(), found);
        }
      } else if (cursor.isAt(JsonToken.START_ARRAY)) {
        while (cursor.next() != JsonToken.END_ARRAY) {
          collect(cursor, path, found);
        }
      } else {
        found.add(
            new LeafField(
                path,
                cursor.isAt(JsonToken.VALUE_NULL) ? null : cursor.text(),
                cursor.isAt(JsonToken.VALUE_STRING)));
      }
    }
  }
}
