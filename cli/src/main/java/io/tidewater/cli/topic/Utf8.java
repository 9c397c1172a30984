package io.tidewater.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Optional;

/**
 * Strict UTF-8 conversion, which returns nothing where Java would insert a replacement character.
 */
final class Utf8 {
  private Utf8() {}

  static Optional<String> decode(byte[] bytes) {
    try {
      return Optional.of(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
    } catch (CharacterCodingException e) {
      return Optional.empty();
    }
  }

  static Optional<byte[]> encode(String text) {
    try {
      ByteBuffer bytes = UTF_8.newEncoder().encode(CharBuffer.wrap(text.toCharArray()));
      var result = new byte[bytes.remaining()];
      bytes.get(result);
      return Optional.of(result);
    } catch (CharacterCodingException e) {
      return Optional.empty();
    }
  }
}
