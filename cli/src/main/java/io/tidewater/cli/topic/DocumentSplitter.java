package io.tidewater.cli.topic;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts out the elements of arrays, and objects that follow each other. It follows only brackets and
 * quotes, so a record keeps its exact text, and one with another fault becomes a dead letter.
 */
final class DocumentSplitter implements RecordSplitter {
  private static final int END = -1;

  private final InputStream text;
  private final byte[] buffer = new byte[1 << 16];
  private final ByteArrayOutputStream record = new ByteArrayOutputStream();
  private int position;
  private int limit;
  private long currentLine = 1;
  private long line;
  private boolean inArray;

  DocumentSplitter(InputStream text) {
    this.text = text;
  }

  @Override
  public long line() {
    return line;
  }

  @Override
  public byte @Nullable [] next() throws IOException, BadLineException {
    while (true) {
      int next = skipSpace();
      if (inArray) {
        if (next != ',' && next != ']') {
          throw next == END
              ? unclosedArray()
              : new BadLineException("expected a comma or ] after an element of the array");
        }
        skip();
      } else if (next == '[') {
        skip();
      } else if (next == '{') {
        return value();
      } else if (next == END) {
        return null;
      } else {
        throw new BadLineException(
            "expected { or [, since the file begins with JSON that spans lines");
      }
      inArray = next != ']';
      if (inArray && skipSpace() != ']') {
        return value();
      }
    }
  }

  private byte[] value() throws IOException, BadLineException {
    if (peek() == END) {
      throw unclosedArray();
    }
    if (peek() == ',' || peek() == '}') {
      throw new BadLineException("expected an element of the array");
    }
    record.reset();
    int depth = 0;
    do {
      int next = take();
      switch (next) {
        case '"' -> takeString();
        case '{', '[' -> depth++;
        case '}', ']' -> depth--;
        default -> {
          while (depth == 0 && !endsWord(peek())) {
            take();
          }
        }
      }
    } while (depth > 0);
    return record.toByteArray();
  }

  private void takeString() throws IOException, BadLineException {
    for (int next = take(); next != '"'; next = take()) {
      if (next == '\\') {
        take();
      } else if (next == '\n') {
        line = currentLine - 1;
        throw new BadLineException("a string is not closed");
      }
    }
  }

  private int take() throws IOException, BadLineException {
    int next = peek();
    if (next == END) {
      throw new BadLineException("the file ends inside the record that begins here");
    }
    if (record.size() == MAX_RECORD_BYTES) {
      throw RecordSplitter.tooLong();
    }
    record.write(next);
    skip();
    return next;
  }

  private int skipSpace() throws IOException {
    while (isSpace(peek())) {
      skip();
    }
    line = currentLine;
    return peek();
  }

  private void skip() {
    if (buffer[position++] == '\n') {
      currentLine++;
    }
  }

  private int peek() throws IOException {
    if (position == limit) {
      position = 0;
      limit = text.readNBytes(buffer, 0, buffer.length);
    }
    return position == limit ? END : buffer[position] & 0xFF;
  }

  private static boolean endsWord(int next) {
    return next == END || next == ',' || next == ']' || isSpace(next);
  }

  private static boolean isSpace(int next) {
    return next == ' ' || next == '\t' || next == '\r' || next == '\n';
  }

  private static BadLineException unclosedArray() {
    return new BadLineException("the file ends before its array does");
  }
}
