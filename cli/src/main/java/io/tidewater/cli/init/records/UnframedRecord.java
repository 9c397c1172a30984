package io.tidewater.cli.init.records;

import io.tidewater.cli.topic.InputRecord;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.format.internal.registry.SchemaFrame;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.format.internal.registry.SchemaType;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A record of a sample, without the ids of schemas that Confluent's serializer puts before JSON.
 *
 * @param hadValueId whether its value was JSON with such an id, in front or in a header
 */
record UnframedRecord(InputRecord record, boolean hadKeyId, boolean hadValueId) {
  static UnframedRecord of(InputRecord given) {
    var record =
        new KafkaRecord("", 0, 0, 0, -1, given.key(), given.value(), null, given.headers());
    byte[] key = jsonIn(given.key(), record, SchemaRole.KEY);
    byte[] value = jsonIn(given.value(), record, SchemaRole.VALUE);
    return new UnframedRecord(
        new InputRecord(
            key == null ? given.key() : key,
            value == null ? given.value() : value,
            given.partition(),
            given.headers(),
            given.topic()),
        key != null,
        value != null);
  }

  private static byte @Nullable [] jsonIn(
      byte @Nullable [] bytes, KafkaRecord record, SchemaRole role) {
    if (bytes == null || !(SchemaFrame.hasPrefix(bytes) || SchemaFrame.isInHeaders(record, role))) {
      return null;
    }
    try {
      int start = SchemaFrame.of(SchemaType.JSON, bytes, record, role).start();
      byte[] text = Arrays.copyOfRange(bytes, start, bytes.length);
      var unused = new PayloadParser().read(JsonPayload.of(text), ValueCursor::skipValue);
      return text;
    } catch (BadValueException e) {
      return null;
    }
  }
}
