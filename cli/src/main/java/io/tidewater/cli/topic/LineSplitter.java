package io.tidewater.cli.topic;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads lines as bytes, without line ends or blank lines. */
final class LineSplitter implements RecordSplitter {
  private final InputStream text;
  private final char lineEnd;
  private final byte[] buffer = new byte[1 << 16];
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private int position;
  private int limit;
  private long number;

  LineSplitter(InputStream text, char lineEnd) {
    this.lineEnd = lineEnd;
    this.text = text;
  }

  @Override
  public long line() {
    return number;
  }

  @Override
  public byte @Nullable [] next() throws IOException, BadLineException {
    while (position < limit || fill()) {
      number++;
      byte[] bytes = trimmed(readLine());
      if (bytes.length > MAX_RECORD_BYTES) {
        throw RecordSplitter.tooLong();
      }
      if (!isBlank(bytes)) {
        return bytes;
      }
    }
    return null;
  }

  private byte[] readLine() throws IOException, BadLineException {
    line.reset();
    do {
      int end = position;
      while (end < limit && buffer[end] != lineEnd) {
        end++;
      }
      line.write(buffer, position, end - position);
      position = end + 1;
      if (end < limit) {
        break;
      }
      if (line.size() > MAX_RECORD_BYTES + buffer.length) {
        throw RecordSplitter.tooLong();
      }
    } while (fill());
    return line.toByteArray();
  }

  private boolean fill() throws IOException {
    position = 0;
    limit = text.readNBytes(buffer, 0, buffer.length);
    return limit > 0;
  }

  private static byte[] trimmed(byte[] bytes) {
    int last = bytes.length - 1;
    return last >= 0 && bytes[last] == '\r' ? Arrays.copyOf(bytes, last) : bytes;
  }

  private static boolean isBlank(byte[] bytes) {
    for (byte each : bytes) {
      if (each != ' ' && each != '\t' && each != '\r') {
        return false;
      }
    }
    return true;
  }
}
