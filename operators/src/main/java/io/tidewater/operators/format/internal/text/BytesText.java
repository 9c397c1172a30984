package io.tidewater.operators.format.internal.text;

import io.tidewater.operators.decode.BadValueException;
import java.util.Base64;
import java.util.HexFormat;

/** Reads the types that a row holds as bytes. */
final class BytesText {
  private static final int UUID_CHARACTERS = 36;
  private static final int UUID_BYTES = 16;

  private BytesText() {}

  /** Takes the standard and the URL-safe alphabet, with or without padding. */
  static byte[] toBinary(char[] text, int start, int end) throws BadValueException {
    byte[] encoded = StrictUtf8.encode(text, start, end);
    boolean urlSafe = false;
    for (byte character : encoded) {
      urlSafe |= character == '-' || character == '_';
    }
    try {
      return (urlSafe ? Base64.getUrlDecoder() : Base64.getDecoder()).decode(encoded);
    } catch (IllegalArgumentException e) {
      throw new BadValueException("it is not base64");
    }
  }

  static byte[] toFixed(char[] text, int start, int end, int length) throws BadValueException {
    byte[] bytes = toBinary(text, start, end);
    if (bytes.length != length) {
      throw new BadValueException("its length is " + bytes.length);
    }
    return bytes;
  }

  static byte[] toUuid(char[] text, int start, int end) throws BadValueException {
    requireUuid(end - start == UUID_CHARACTERS);
    byte[] bytes = new byte[UUID_BYTES];
    int position = start;
    for (int i = 0; i < UUID_BYTES; i++) {
      if (i == 4 || i == 6 || i == 8 || i == 10) {
        requireUuid(text[position++] == '-');
      }
      char high = text[position++];
      char low = text[position++];
      requireUuid(HexFormat.isHexDigit(high) && HexFormat.isHexDigit(low));
      bytes[i] = (byte) ((HexFormat.fromHexDigit(high) << 4) | HexFormat.fromHexDigit(low));
    }
    return bytes;
  }

  private static void requireUuid(boolean wellFormed) throws BadValueException {
    if (!wellFormed) {
      throw new BadValueException("it is not 8-4-4-4-12 hexadecimal digits");
    }
  }
}
