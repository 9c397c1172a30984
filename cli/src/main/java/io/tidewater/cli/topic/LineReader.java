package io.tidewater.cli.topic;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads the lines of a file as bytes, without a byte order mark, line ends or blank lines. */
final class LineReader {
  static final int MAX_LINE_BYTES = 16 << 20;

  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  private final FileChannel file;
  private final long size;
  private final byte[] buffer = new byte[1 << 16];
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private long filePosition;
  private int position;
  private int limit;
  private long number;

  /** Reads the first {@code size} bytes, so that two readers agree on a file that is growing. */
  LineReader(FileChannel file, long size) {
    this.file = file;
    this.size = size;
  }

  /** The number of the line last read, counting from 1 and including blank ones. */
  long number() {
    return number;
  }

  /** The next line, or null at the end. */
  byte @Nullable [] next() throws IOException, BadLineException {
    while (position < limit || fill()) {
      number++;
      byte[] bytes = trimmed(readLine());
      if (bytes.length > MAX_LINE_BYTES) {
        throw tooLong();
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
      while (end < limit && buffer[end] != '\n') {
        end++;
      }
      line.write(buffer, position, end - position);
      position = end + 1;
      if (end < limit) {
        break;
      }
      if (line.size() > MAX_LINE_BYTES + buffer.length) {
        throw tooLong();
      }
    } while (fill());
    return line.toByteArray();
  }

  private boolean fill() throws IOException {
    int wanted = (int) Math.min(buffer.length, size - filePosition);
    position = 0;
    limit = Math.max(0, file.read(ByteBuffer.wrap(buffer, 0, wanted), filePosition));
    filePosition += limit;
    return limit > 0;
  }

  private byte[] trimmed(byte[] bytes) {
    int mark = BYTE_ORDER_MARK.length;
    boolean marked =
        number == 1
            && bytes.length >= mark
            && Arrays.equals(bytes, 0, mark, BYTE_ORDER_MARK, 0, mark);
    int from = marked ? mark : 0;
    int to =
        bytes.length > from && bytes[bytes.length - 1] == '\r' ? bytes.length - 1 : bytes.length;
    return to - from == bytes.length ? bytes : Arrays.copyOfRange(bytes, from, to);
  }

  private static boolean isBlank(byte[] bytes) {
    for (byte each : bytes) {
      if (each != ' ' && each != '\t' && each != '\r') {
        return false;
      }
    }
    return true;
  }

  private static BadLineException tooLong() {
    return new BadLineException(
        "it is longer than the limit of " + (MAX_LINE_BYTES >> 20) + " MiB");
  }
}
