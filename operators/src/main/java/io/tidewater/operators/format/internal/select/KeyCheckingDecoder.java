package io.tidewater.operators.format.internal.select;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.EnvelopeReader;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.JsonScanner;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.util.List;

/**
 * For a table whose key was taken from the records. Once the source's primary key changes, the
 * table's key would merge rows that differ, so no row passes unless its own key still fits.
 */
public final class KeyCheckingDecoder implements RecordFormat.Decoder {
  private final RecordFormat.Decoder decoder;
  private final EnvelopeReader envelope;
  private final Encoding.Reader keys;
  private final List<Column> key;
  private final List<byte[]> spellings;
  private final String option;
  private final PayloadParser parser = new PayloadParser();
  private final JsonScanner scanner = new JsonScanner();

  public KeyCheckingDecoder(
      RecordFormat.Decoder decoder, RowShape shape, EnvelopeReader envelope, Encoding.Reader keys) {
    this.envelope = envelope;
    this.decoder = decoder;
    this.keys = keys;
    this.key =
        shape.key().stream()
            .flatMap(name -> shape.columns().stream().filter(column -> column.name().equals(name)))
            .toList();
    this.spellings = key.stream().map(column -> column.from().get(0).getBytes(UTF_8)).toList();
    this.option = shape.keepsEveryChange() ? "history.key" : "upsert.key";
  }

  @Override
  public Decoded decode(KafkaRecord record) {
    Decoded decoded = decoder.decode(record);
    if (!(decoded instanceof Decoded.Row || decoded instanceof Decoded.Rows)) {
      return decoded;
    }
    List<String> named = envelope.keyFieldsOf(record);
    if (named != null) {
      return named.isEmpty()
          ? new Decoded.Dead(
              "it does not name a primary key, so the table's key may not identify its row; if it does, name its columns in "
                  + option)
          : fits(new KeyFields(named, null)) ? decoded : changedKey("primary key", record);
    }
    byte[] bytes = record.key();
    try {
      Payload payload = bytes == null ? null : keys.skimKey(bytes, record);
      if (payload instanceof JsonPayload json && isUsual(json)) {
        return decoded;
      }
      KeyFields fields = payload == null ? null : KeyFields.of(payload, parser);
      if (fields == null) {
        return withoutKey();
      }
      return fits(fields) ? decoded : changedKey("Kafka key", record);
    } catch (BadValueException e) {
      return withoutKey();
    } catch (UnavailableException e) {
      return new Decoded.Wait(String.valueOf(e.getMessage()));
    }
  }

  /** Whether it has just the key's fields, in their order. Parsing it would cost far more. */
  private boolean isUsual(JsonPayload json) {
    scanner.start(json);
    char before = '{';
    for (byte[] name : spellings) {
      if (!scanner.skip(before)
          || !scanner.name()
          || !scanner.is(name)
          || scanner.scalar() == JsonScanner.Scalar.NONE) {
        return false;
      }
      before = ',';
    }
    return scanner.skip('}');
  }

  private Decoded withoutKey() {
    return new Decoded.Dead(
        "its Kafka key is missing or has no fields, so the table's key may not identify its row; if it does, name its columns in "
            + option);
  }

  private boolean fits(KeyFields fields) {
    return fields.hasAll(key) && fields.beyond(key).isEmpty();
  }

  private Decoded changedKey(String which, KafkaRecord record) {
    return new Decoded.Stop(
        "The %s at offset %d of %s-%d has other fields than the table's key %s, as when a primary key has changed. If these columns still identify a row, name them in %s. Otherwise start a new table.name, from a new snapshot."
            .formatted(
                which,
                record.offset(),
                record.topic(),
                record.partition(),
                key.stream().map(Column::name).toList(),
                option));
  }
}
