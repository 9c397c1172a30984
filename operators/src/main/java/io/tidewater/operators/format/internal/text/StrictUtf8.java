package io.tidewater.operators.format.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.BadValueException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Strict UTF-8, where nothing is replaced by a placeholder. An instance serves one thread. */
public final class StrictUtf8 {
  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private final CharBuffer scratch = CharBuffer.allocate(4096);

  /** How many of the leading bytes are valid; overlong forms and surrogates are not. */
  public int validLength(byte[] bytes) {
    return validLength(bytes, 0, bytes.length);
  }

  /** The same, for the bytes from {@code start} up to {@code end}. */
  public int validLength(byte[] bytes, int start, int end) {
    ByteBuffer input = ByteBuffer.wrap(bytes, start, end - start);
    decoder.reset();
    CoderResult result;
    do {
      result = decoder.decode(input, scratch.clear(), true);
    } while (result.isOverflow());
    return input.position() - start;
  }

  /** Refuses text that UTF-8 cannot hold. */
  public static void requireEncodable(CharSequence text) throws BadValueException {
    int index = 0;
    while (index < text.length()) {
      int codePoint = Character.codePointAt(text, index);
      if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
        throw new BadValueException(
            String.format("\\u%04x is half of a surrogate pair", codePoint),
            "it holds half of a surrogate pair");
      }
      index += Character.charCount(codePoint);
    }
  }

  public static byte[] encode(char[] text, int start, int end) throws BadValueException {
    byte[] ascii = new byte[end - start];
    for (int i = 0; i < ascii.length; i++) {
      char character = text[start + i];
      if (character >= 0x80) {
        String whole = new String(text, start, end - start);
        requireEncodable(whole);
        return whole.getBytes(UTF_8);
      }
      ascii[i] = (byte) character;
    }
    return ascii;
  }

  /** Whether all of the bytes are valid. It is fast for ASCII. */
  public boolean isValid(byte[] bytes) {
    int bits = 0;
    for (byte each : bytes) {
      bits |= each;
    }
    return bits >= 0 || validLength(bytes) == bytes.length;
  }
}
