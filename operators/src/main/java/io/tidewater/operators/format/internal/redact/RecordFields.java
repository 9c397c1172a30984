package io.tidewater.operators.format.internal.redact;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.EnvelopeLayout;
import io.tidewater.operators.format.internal.redact.Blanker.Piece;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of a record's key or value, whatever its encoding. */
public final class RecordFields {

  private interface Edit {
    byte[] apply(Blanks blanks) throws BadValueException, UnavailableException;
  }

  private interface Search {
    byte[] remove(Blanks scope, BiPredicate<String, String> isUnwanted) throws BadValueException;
  }

  private final List<LeafField> leaves;
  private final Edit edit;
  private final @Nullable Search search;

  private final EnvelopeLayout layout;
  private final Set<String> names;

  private RecordFields(
      List<LeafField> leaves, EnvelopeLayout layout, Edit edit, @Nullable Search search) {
    this.layout = layout;
    this.names = leaves.stream().map(leaf -> leaf.path().get(0)).collect(Collectors.toSet());
    this.search = search;
    this.leaves = leaves;
    this.edit = edit;
  }

  /** All scalars, in the record's order. */
  public List<LeafField> leaves() {
    return leaves;
  }

  /** Whether they are those of its reader's envelope. */
  public boolean isEnvelope() {
    return layout.fits(names);
  }

  /** The envelope that its reader expects, which is Debezium's if there is no change log. */
  public EnvelopeLayout layout() {
    return layout;
  }

  /** Where that envelope has the row after a change. */
  public List<List<String>> after() {
    return List.of(List.of(layout.after()));
  }

  /** Where it has old values. */
  public List<List<String>> before() {
    return layout.beforeAmong(names).stream().map(List::of).toList();
  }

  /** Both. */
  public List<List<String>> images() {
    return Stream.concat(before().stream(), after().stream()).toList();
  }

  /** The bytes with blanks, in the same encoding; null if that cannot be done. */
  public byte @Nullable [] with(Blanks blanks) throws UnavailableException {
    try {
      return edit.apply(blanks);
    } catch (BadValueException e) {
      return null;
    }
  }

  /**
   * The bytes without these texts, where the scope covers them; null unless they are JSON. The test
   * takes the name of the field around a text, and the text.
   */
  public byte @Nullable [] without(Blanks scope, BiPredicate<String, String> isUnwanted) {
    try {
      return search == null ? null : search.remove(scope, isUnwanted);
    } catch (BadValueException e) {
      return null;
    }
  }

  static List<LeafField> leavesOf(Payload object, PayloadParser parser) throws BadValueException {
    return parser.read(
        object,
        cursor -> {
          if (!cursor.isAt(JsonToken.START_OBJECT)) {
            throw PayloadParser.expected("an object", cursor);
          }
          List<LeafField> found = new ArrayList<>();
          Reader.collect(cursor, List.of(), found);
          return found;
        });
  }

  /** Reads the keys or the values of records. For use by one thread. */
  public static final class Reader {
    private final Piece part;
    private final EnvelopeLayout layout;
    private final boolean mayHaveDocuments;
    private final List<Encoding.Reader> encodings;
    private final PayloadParser json = new PayloadParser();

    /** It reads JSON too, since a dead letter need not be in its topic's encoding. */
    public Reader(Encoding encoding, Piece part, @Nullable ChangeLog log) {
      this.layout = EnvelopeLayout.of(log == null ? ChangeLog.Tool.DEBEZIUM : log.tool());
      this.mayHaveDocuments = log != null && log.tool() == ChangeLog.Tool.DEBEZIUM;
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
      JsonPayload framed =
          !(encoding instanceof FramedJson frames)
              ? null
              : part == Piece.KEY ? frames.skimKey(bytes, record) : frames.skimValue(bytes, record);
      Payload payload = framed == null ? payloadOf(encoding, bytes, record) : framed;
      byte[] unquoted =
          mayHaveDocuments && part == Piece.VALUE ? QuotedDocuments.unquote(payload, json) : null;
      if (unquoted != null) {
        return ofDocuments(unquoted, bytes, framed != null || encoding instanceof Blanker);
      }
      List<LeafField> leaves =
          new ArrayList<>(
              framed == null ? leavesOf(payload, json) : framedLeaves(encoding, framed, record));
      if (mayHaveDocuments && part == Piece.KEY) {
        for (LeafField leaf : List.copyOf(leaves)) {
          Payload document = QuotedDocuments.idIn(leaf);
          leaves.addAll(document == null ? List.of() : leavesOf(document, json));
        }
      }
      if (framed != null) {
        return ofJson(leaves, framed, List.of());
      }
      if (encoding instanceof Blanker blanker) {
        return new RecordFields(
            leaves, layout, blanks -> blanker.blank(bytes, record, part, blanks), null);
      }
      JsonPayload text = JsonPayload.of(bytes);
      return ofJson(leaves, text, payload.equals(text) ? List.of() : List.of("payload"));
    }

    /** As they are written, and also as their schema converts them, if it does. */
    private List<LeafField> framedLeaves(
        Encoding.Reader encoding, JsonPayload text, KafkaRecord record)
        throws BadValueException, UnavailableException {
      List<LeafField> written = leavesOf(text, json);
      try {
        return Stream.concat(
                leavesOf(payloadOf(encoding, text.json(), record), json).stream(), written.stream())
            .distinct()
            .toList();
      } catch (BadValueException e) {
        return written;
      }
    }

    private Payload payloadOf(Encoding.Reader encoding, byte[] bytes, KafkaRecord record)
        throws BadValueException, UnavailableException {
      return part == Piece.KEY
          ? encoding.readKey(bytes, record)
          : encoding.readValue(bytes, record);
    }

    private RecordFields ofJson(List<LeafField> leaves, JsonPayload text, List<String> wrapper) {
      List<List<String>> root = List.of(wrapper);
      return new RecordFields(
          leaves,
          layout,
          blanks -> JsonBlanks.apply(json, text, blanks.within(root)),
          (scope, isUnwanted) -> JsonMentions.remove(json, text, scope.within(root), isUnwanted));
    }

    /** JSON can stand in only for a record that was JSON. */
    private RecordFields ofDocuments(byte[] unquoted, byte[] bytes, boolean isFramed)
        throws BadValueException {
      Edit edit =
          blanks -> {
            if (isFramed) {
              throw new BadValueException("a document in a string cannot be blanked");
            }
            return JsonBlanks.apply(json, JsonPayload.of(unquoted), blanks);
          };
      Search search =
          (scope, isUnwanted) -> {
            byte[] rest = JsonMentions.remove(json, JsonPayload.of(unquoted), scope, isUnwanted);
            return Arrays.equals(rest, unquoted) ? bytes : rest;
          };
      return new RecordFields(
          leavesOf(JsonPayload.of(unquoted), json), layout, edit, isFramed ? null : search);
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
