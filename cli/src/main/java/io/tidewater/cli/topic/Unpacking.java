package io.tidewater.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.terminal.CommandException;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** Undoes gzip, and the encoding that a byte order mark names. Other bytes pass unchanged. */
final class Unpacking {
  private static final byte[] GZIP = {0x1F, (byte) 0x8B, 8};
  private static final int BUFFER_BYTES = 1 << 16;

  private Unpacking() {}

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
    if (!text.hasBOM() || text.hasBOM(ByteOrderMark.UTF_8)) {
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
