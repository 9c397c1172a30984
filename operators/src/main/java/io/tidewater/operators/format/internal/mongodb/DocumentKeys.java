package io.tidewater.operators.format.internal.mongodb;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.values.ObjectFields;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the Kafka keys of MongoDB's changes, whose {@code id} is a document's {@code _id} as
 * extended JSON in a string, as if they had that {@code _id}. Any other key stays as it is.
 */
public final class DocumentKeys implements Encoding.Reader {
  /** The field that identifies a document. */
  public static final String ID = "_id";

  private static final String IN_KEY = "id";

  private final Encoding.Reader keys;
  private final PayloadParser parser = new PayloadParser();
  private final ExtendedJson documents = new ExtendedJson();

  /** Takes the reader of their encoding. */
  public DocumentKeys(Encoding.Reader keys) {
    this.keys = keys;
  }

  @Override
  public Payload read(byte[] bytes) throws BadValueException, UnavailableException {
    return withId(keys.read(bytes));
  }

  @Override
  public Payload readKey(byte[] key, KafkaRecord record)
      throws BadValueException, UnavailableException {
    return withId(keys.readKey(key, record));
  }

  /** A document that has only the {@code _id} in this record's key; null if that gives none. */
  public @Nullable Payload documentOf(KafkaRecord record) throws UnavailableException {
    byte[] key = record.key();
    try {
      return key == null ? null : documentIn(ObjectFields.of(keys.readKey(key, record), parser));
    } catch (BadValueException e) {
      return null;
    }
  }

  private Payload withId(Payload key) {
    try {
      ObjectFields fields = ObjectFields.of(key, parser);
      Payload document = documentIn(fields);
      if (document == null) {
        return key;
      }
      Map<String, ObjectFields.Member> others = new LinkedHashMap<>(fields.members());
      others.remove(IN_KEY);
      return ObjectFields.of(document, parser).with(others).toPayload(parser);
    } catch (BadValueException e) {
      return key;
    }
  }

  private @Nullable Payload documentIn(ObjectFields key) throws BadValueException {
    if (key.has(ID) || !key.has(IN_KEY)) {
      return null;
    }
    Payload document = documents.read("{\"" + ID + "\":" + key.text(IN_KEY) + "}");
    return ObjectFields.of(document, parser).members().size() == 1 ? document : null;
  }
}
