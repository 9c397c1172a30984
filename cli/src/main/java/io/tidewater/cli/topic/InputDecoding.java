package io.tidewater.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.terminal.CommandException;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/**
 * Decompresses gzip, and converts text with a byte order mark to UTF-8. Other bytes pass unchanged,
 * so a line that is not UTF-8 becomes a dead letter and does not stop the file.
 */
final class InputDecoding {
  private static final byte[] GZIP = {0x1F, (byte) 0x8B, 8};
  private static final int BUFFER_BYTES = 1 << 16;

  private InputDecoding() {}

  static InputStream toUtf8(InputStream bytes) throws IOException {
    BOMInputStream text =
        BOMInputStream.builder()
            .setInputStream(unzipped(bytes))
            .setByteOrderMarks(
                ByteOrderMark.UTF_8,
                ByteOrderMark.UTF_16LE,
                ByteOrderMark.UTF_16BE,
                ByteOrderMark.UTF_32LE,
                ByteOrderMark.UTF_32BE)
            .get();
    if (!text.hasBOM()) {
      return refusingZeros(text);
    }
    if (text.hasBOM(ByteOrderMark.UTF_8)) {
      return text;
    }
    return ReaderInputStream.builder()
        .setReader(
            new InputStreamReader(text, Charset.forName(text.getBOMCharsetName()).newDecoder()))
        .setCharset(UTF_8)
        .get();
  }

  /** Says why reading failed. */
  static String reason(IOException failure) {
    if (failure instanceof ZipException || failure instanceof EOFException) {
      return "it is a gzip file that is damaged or cut short";
    }
    if (failure instanceof CharacterCodingException) {
      return "it is not in the encoding that its byte order mark names; save it as UTF-8";
    }
    return CommandException.reason(failure);
  }

  /** Unmarked UTF-16 or UTF-32 would otherwise be sent as lines, all of them dead letters. */
  private static InputStream refusingZeros(InputStream text) throws IOException {
    var buffered = new PushbackInputStream(text, 2);
    byte[] start = buffered.readNBytes(2);
    if (start.length == 2 && (start[0] == 0 || start[1] == 0)) {
      throw new IOException(
          "it has a zero byte at its start, like UTF-16 or UTF-32 without a byte order mark; save it as UTF-8, or if the records are binary, as Avro and Protobuf are, use --envelope and value_base64");
    }
    buffered.unread(start);
    return buffered;
  }

  private static InputStream unzipped(InputStream bytes) throws IOException {
    var buffered = new BufferedInputStream(new NeverEmpty(bytes), BUFFER_BYTES);
    buffered.mark(GZIP.length);
    boolean zipped = Arrays.equals(buffered.readNBytes(GZIP.length), GZIP);
    buffered.reset();
    return zipped ? new GZIPInputStream(buffered, BUFFER_BYTES) : buffered;
  }

  /** Java's gzip ends silently between two members if a pipe has no bytes ready just then. */
  private static final class NeverEmpty extends FilterInputStream {
    NeverEmpty(InputStream bytes) {
      super(bytes);
    }

    @Override
    public int available() {
      return 1;
    }
  }
}
