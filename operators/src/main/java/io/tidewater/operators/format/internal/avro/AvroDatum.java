package io.tidewater.operators.format.internal.avro;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/**
 * One value in Avro's binary encoding, being read. Avro's decoder trusts lengths and counts, wraps
 * an int that is too large and takes any byte for a boolean; this refuses all of those.
 */
final class AvroDatum {
  /** Nulls and empty records take no bytes, so the input's size does not limit their number. */
  private static final int MAX_EMPTY_ITEMS = 65_536;

  private final BinaryDecoder decoder;
  private final StrictUtf8 utf8;
  private final byte[] oneByte = new byte[1];
  private long itemsLeft;
  private String field = "";

  AvroDatum(byte[] bytes, int start, StrictUtf8 utf8) {
    this.decoder = DecoderFactory.get().binaryDecoder(bytes, start, bytes.length - start, null);
    this.utf8 = utf8;
    this.itemsLeft = (long) bytes.length + MAX_EMPTY_ITEMS;
  }

  /** The path of the field being read, for a reason. */
  String field() {
    return field;
  }

  void enter(String path) {
    field = path;
  }

  boolean readBoolean() throws IOException, BadValueException {
    decoder.readFixed(oneByte);
    if (oneByte[0] != 0 && oneByte[0] != 1) {
      throw new BadValueException("a boolean is neither 0 nor 1");
    }
    return oneByte[0] == 1;
  }

  int readInt() throws IOException, BadValueException {
    long value = decoder.readLong();
    if (value != (int) value) {
      throw new BadValueException("an int has more than 32 bits");
    }
    return (int) value;
  }

  long readLong() throws IOException {
    return decoder.readLong();
  }

  float readFloat() throws IOException {
    return decoder.readFloat();
  }

  double readDouble() throws IOException {
    return decoder.readDouble();
  }

  /** Which of so many symbols or branches. */
  int readChoice(int choices, String ofWhat) throws IOException, BadValueException {
    long index = decoder.readLong();
    if (index < 0 || index >= choices) {
      throw new BadValueException("there is no such " + ofWhat);
    }
    return (int) index;
  }

  byte[] readBytes() throws IOException, BadValueException {
    return readFixed(decoder.readLong());
  }

  byte[] readFixed(long length) throws IOException, BadValueException {
    if (length < 0) {
      throw new BadValueException("a length is negative");
    }
    if (length > remaining()) {
      throw new EOFException();
    }
    byte[] bytes = new byte[(int) length];
    decoder.readFixed(bytes);
    return bytes;
  }

  byte[] readUtf8() throws IOException, BadValueException {
    byte[] bytes = readBytes();
    if (!utf8.isValid(bytes)) {
      throw new BadValueException("a string is invalid UTF-8");
    }
    return bytes;
  }

  /** Bytes that are themselves encoded. */
  AvroDatum readEnclosed() throws IOException, BadValueException {
    return new AvroDatum(readBytes(), 0, utf8);
  }

  /** All that is left, as a value of the type {@code bytes}. */
  AvroDatum readAsBytes() throws IOException, BadValueException {
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    EncoderFactory.get().directBinaryEncoder(encoded, null).writeBytes(readFixed(remaining()));
    return new AvroDatum(encoded.toByteArray(), 0, utf8);
  }

  /** The number of items in the next block of an array or map; 0 at its end. */
  long readBlock() throws IOException, BadValueException {
    long count = decoder.readLong();
    if (count < 0) {
      // The block's size follows, for readers that skip it.
      decoder.readLong();
      count = -count;
    }
    if (count < 0 || count > itemsLeft) {
      throw new BadValueException("it counts more items than its bytes can hold");
    }
    itemsLeft -= count;
    return count;
  }

  void requireEnd() throws IOException, BadValueException {
    if (remaining() > 0) {
      throw new BadValueException("there are bytes after the end of the value");
    }
  }

  private int remaining() throws IOException {
    return decoder.inputStream().available();
  }
}
