package io.tidewater.operators.format.internal.redact;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.mongodb.DocumentKeys;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SideFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * Takes a shape's dropped fields out of records, which then still decode to the same rows. For use
 * by one thread.
 */
public final class DroppedFields {
  private static final List<List<String>> ROOT = List.of(List.of());

  /** Where a record of any change log may have its rows. */
  public static final List<List<String>> IMAGES =
      List.of(
          List.of("before"),
          List.of("after"),
          List.of("data"),
          List.of("old"),
          List.of("before-image"),
          List.of("payload", "before"),
          List.of("payload", "after"));

  /** Where the fields are if a record was wrapped in a way that the pipeline does not expect. */
  private static final List<List<String>> WRAPPERS =
      Stream.concat(Stream.of(List.of("payload")), IMAGES.stream()).toList();

  private static final String DEBEZIUM_HEADERS = "__debezium.";

  private final RowShape shape;
  private final RecordFields.Reader values;
  private final RecordFields.Reader keys;
  private final Blanks ofRow;
  private final Blanks ofBareRecord;

  /** Takes whether the records are dead letters, which may have any form. */
  public DroppedFields(
      RowShape shape,
      RecordFields.Reader values,
      RecordFields.Reader keys,
      boolean areDeadLetters) {
    this.shape = shape;
    this.values = values;
    this.keys = keys;
    RowShape.DeleteWhen when = shape.deletes() == null ? null : shape.deletes().when();
    List<List<String>> dropped = shape.privacy().dropped();
    this.ofRow =
        when == null
            ? new Blanks(dropped)
            : new Blanks(dropped, List.of(when.field()), when.value());
    Stream<List<String>> wrappers =
        WRAPPERS.stream().filter(wrapper -> areDeadLetters && !isRead(wrapper.get(0)));
    this.ofBareRecord = ofRow.within(Stream.concat(ROOT.stream(), wrappers).toList());
  }

  /** The record without them, and without a value that does not parse. */
  public SideFormat.Stored strip(SideFormat.Stored stored) throws UnavailableException {
    KafkaRecord source = stored.record().source();
    RecordFields value = values.of(source);
    boolean isChange = value != null && shape.changeLog() != null && value.isEnvelope();
    Blanks blanks =
        value != null && isChange
            ? ofRow.within(value.images()).and(new Blanks(value.layout().echoes()))
            : ofBareRecord;
    byte[] stripped =
        value == null || (isChange && hasImageAsText(value)) ? null : value.with(blanks);
    boolean isLeftOut = stripped == null && source.value() != null;
    SideFormat.Stored result =
        stored
            .with(keyOf(source, isLeftOut ? null : value, blanks), stripped)
            .withHeaders(headersOf(source, isLeftOut ? null : value, blanks))
            .protectedAs(SideFormat.STRIPPED);
    return isLeftOut ? result.omitting(Omitted.PRIVATE) : result;
  }

  /**
   * A header stays if a column reads it, or if nothing suggests that it repeats a dropped field.
   */
  private List<Header> headersOf(KafkaRecord source, @Nullable RecordFields value, Blanks ofValue) {
    List<Header> kept = new ArrayList<>();
    for (Header header : source.headers()) {
      byte[] bytes = header.value();
      List<String> from = RecordPart.inHeader(header.key());
      if (SchemaRole.isFraming(header.key())) {
        kept.add(header);
      } else if (header.key().startsWith(DEBEZIUM_HEADERS) && header.key().endsWith("key")) {
        // It holds another Kafka key, and only its presence counts.
        kept.add(new RecordHeader(header.key(), null));
      } else if (shape.readColumns().stream().anyMatch(column -> column.from().equals(from))) {
        // One that may hold fields makes a dead letter, which a brace alone does too.
        kept.add(
            bytes != null && mayHoldFields(bytes)
                ? new RecordHeader(header.key(), new byte[] {'{'})
                : header);
      } else if (value != null
          && !isNamedAsDropped(header.key())
          && (bytes == null || !(mayHoldFields(bytes) || shows(bytes, value, ofValue)))) {
        kept.add(header);
      }
    }
    return kept;
  }

  private boolean isNamedAsDropped(String header) {
    return shape.privacy().dropped().stream()
        .anyMatch(path -> Blanks.fold(header).endsWith(Blanks.fold(path.get(path.size() - 1))));
  }

  private static boolean mayHoldFields(byte[] bytes) {
    return JsonPayload.of(bytes).startsNested();
  }

  private byte @Nullable [] keyOf(KafkaRecord source, @Nullable RecordFields value, Blanks ofValue)
      throws UnavailableException {
    RecordFields fields = keys.of(source);
    byte[] key = source.key();
    byte[] kept;
    boolean isDropped =
        shape.privacy().dropped().stream()
            .anyMatch(path -> RecordPart.of(path) == RecordPart.KEY && path.size() == 1);
    if (key == null) {
      return null;
    } else if (isDropped && source.value() != null && (value == null || !isNeeded(value))) {
      kept = null;
    } else if (fields != null) {
      kept = fields.with(ofBareRecord.and(renamedInKey()));
    } else if (!mayHoldFields(key)
        && shape.readColumns().stream()
            .anyMatch(column -> column.part() == RecordPart.KEY && column.from().size() == 1)) {
      // The table has it in clear, and the row needs it.
      kept = key;
    } else if (value == null) {
      // Where a null value deletes, its key is the row's, and no key column is dropped.
      kept = source.value() == null && shape.deletes() != null ? key : null;
    } else {
      kept = isNeeded(value) || !shows(key, value, ofValue) ? key : null;
    }
    // A change log's rows tell whether their record had a key.
    return kept == null && shape.changeLog() != null ? new byte[0] : kept;
  }

  /**
   * Maxwell's keys put {@code pk.} before a column's name, and MongoDB's call {@code _id} {@code
   * id}.
   */
  private Blanks renamedInKey() {
    return new Blanks(
        shape.privacy().dropped().stream()
            .filter(path -> shape.changeLog() != null)
            .map(path -> List.of(path.get(0).equals(DocumentKeys.ID) ? "id" : "pk." + path.get(0)))
            .toList());
  }

  /** A key has no field names, so only its text can tell that it is a dropped field. */
  private static boolean shows(byte[] key, RecordFields value, Blanks blanks) {
    String bytes = new String(key, ISO_8859_1);
    return value.leaves().stream()
        .anyMatch(
            leaf ->
                leaf.text() != null
                    && !leaf.text().isEmpty()
                    && blanks.covers(leaf.path())
                    && bytes.contains(new String(leaf.text().getBytes(UTF_8), ISO_8859_1)));
  }

  /** A delete whose value lacks the key column takes it from the Kafka key. */
  private boolean isNeeded(RecordFields value) {
    if (ofRow.marks().isEmpty() || shape.changeLog() != null) {
      return false;
    }
    var marks = new Blanks(ofRow.marks());
    var key =
        new Blanks(
            shape.columns().stream()
                .filter(column -> shape.key().contains(column.name()))
                .map(Column::from)
                .toList());
    return value.leaves().stream()
            .anyMatch(leaf -> ofRow.mark().equals(leaf.text()) && marks.covers(leaf.path()))
        && value.leaves().stream()
            .noneMatch(leaf -> leaf.text() != null && key.covers(leaf.path()));
  }

  private static boolean hasImageAsText(RecordFields change) {
    return change.leaves().stream()
        .anyMatch(leaf -> leaf.text() != null && change.images().contains(leaf.path()));
  }

  private boolean isRead(String field) {
    return shape.readColumns().stream()
        .anyMatch(column -> column.from().get(0).equalsIgnoreCase(field));
  }
}
