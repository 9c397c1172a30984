package io.tidewater.operators.format.internal.redact;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.mongodb.DocumentKeys;
import io.tidewater.operators.format.internal.mongodb.ExtendedJson;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.ObjectFields;
import io.tidewater.operators.format.internal.values.ObjectFields.Member;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes MongoDB's documents out of their strings, so that their fields can be found and blanked.
 */
final class QuotedDocuments {
  private static final List<String> IMAGES = List.of("before", "after");

  private QuotedDocuments() {}

  /** The change as JSON, which decodes to the same row; null unless it has such a string. */
  static byte @Nullable [] unquote(Payload change, PayloadParser parser) {
    try {
      ObjectFields envelope = ObjectFields.of(change, parser);
      Map<String, Member> documents = new HashMap<>();
      for (String image : IMAGES) {
        if (!envelope.text(image).isEmpty()) {
          Payload document = JsonPayload.of(envelope.text(image).getBytes(UTF_8));
          var unused = ObjectFields.of(document, parser);
          documents.put(image, new Member(JsonToken.START_OBJECT, null, document));
        }
      }
      if (documents.isEmpty()
          || !envelope.fieldsOf("source", parser).text("connector").equals("mongodb")) {
        return null;
      }
      return bytesOf(envelope.with(documents).toPayload(parser));
    } catch (BadValueException e) {
      return null;
    }
  }

  /**
   * The document of the {@code _id} that a Kafka key's field holds; null if it is no such field.
   */
  static @Nullable Payload idIn(LeafField ofKey) {
    try {
      return ofKey.isString() && ofKey.path().equals(List.of("id"))
          ? new ExtendedJson().read("{\"" + DocumentKeys.ID + "\":" + ofKey.text() + "}")
          : null;
    } catch (BadValueException e) {
      return null;
    }
  }

  static byte[] bytesOf(Payload payload) {
    ByteBuffer json = payload.toJson();
    byte[] bytes = new byte[json.remaining()];
    json.get(bytes);
    return bytes;
  }
}
