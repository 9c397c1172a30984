package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import java.io.IOException;

/**
 * The bytes of one message, being read. Google's library cuts a number that is too large for its
 * type, which hides a writer whose schema is not the reader's; this refuses it.
 */
final class WireInput {
  final CodedInputStream coded;
  private final byte[] bytes;
  private final int start;
  private final StrictUtf8 utf8;

  WireInput(byte[] bytes, int start, StrictUtf8 utf8) {
    this.coded = CodedInputStream.newInstance(bytes, start, bytes.length - start);
    this.bytes = bytes;
    this.start = start;
    this.utf8 = utf8;
  }

  long int64() throws IOException {
    long value = coded.readRawVarint64();
    // The library stops after ten bytes, even if the tenth says that more follow.
    if (bytes[start + coded.getTotalBytesRead() - 1] < 0) {
      throw new InvalidProtocolBufferException("A varint has over ten bytes");
    }
    return value;
  }

  int int32() throws IOException, BadValueException {
    long value = int64();
    if (value != (int) value) {
      throw tooLarge();
    }
    return (int) value;
  }

  long uint32() throws IOException, BadValueException {
    long value = int64();
    if (value >>> Integer.SIZE != 0) {
      throw tooLarge();
    }
    return value;
  }

  int sint32() throws IOException, BadValueException {
    return CodedInputStream.decodeZigZag32((int) uint32());
  }

  boolean bool() throws IOException, BadValueException {
    long value = int64();
    if (value >>> 1 != 0) {
      throw new BadValueException("a bool is neither 0 nor 1");
    }
    return value == 1;
  }

  byte[] utf8() throws IOException, BadValueException {
    byte[] text = coded.readByteArray();
    if (!isUtf8(text)) {
      throw new BadValueException("a string is invalid UTF-8");
    }
    return text;
  }

  boolean isUtf8(byte[] text) {
    return utf8.isValid(text);
  }

  private static BadValueException tooLarge() {
    return new BadValueException("the number is too large for its type of 32 bits");
  }
}
