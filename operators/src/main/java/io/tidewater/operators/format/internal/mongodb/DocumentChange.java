package io.tidewater.operators.format.internal.mongodb;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.ObjectFields;
import io.tidewater.operators.format.internal.values.PayloadParser;
import org.jspecify.annotations.Nullable;

/** Makes rows of the documents in a change from MongoDB. An instance serves one thread. */
public final class DocumentChange {
  private final PayloadParser parser = new PayloadParser();
  private final ExtendedJson documents = new ExtendedJson();

  /** The document that a create, a snapshot's read or an update leaves. */
  public Payload after(Payload envelope) throws BadValueException {
    Payload after = image(envelope, "after");
    if (after == null) {
      throw new BadValueException(
              "the change does not have its whole document; set the connector's capture.mode to change_streams_update_full. If it has that, the document was deleted before it could be read, and capture.mode.full.update.type=post_image prevents this")
          .at("after");
    }
    return after;
  }

  /** The document before a delete, which only a collection with pre-images has. */
  public @Nullable Payload before(Payload envelope) throws BadValueException {
    return image(envelope, "before");
  }

  private @Nullable Payload image(Payload envelope, String name) throws BadValueException {
    ObjectFields.Member image = ObjectFields.of(envelope, parser).members().get(name);
    if (image == null || image.isNull()) {
      return null;
    }
    try {
      // In a side topic, a document that has lost its private fields is no longer in a string.
      return image.text() == null ? documents.read(image.payload()) : documents.read(image.text());
    } catch (BadValueException e) {
      throw e.at(name);
    }
  }
}
