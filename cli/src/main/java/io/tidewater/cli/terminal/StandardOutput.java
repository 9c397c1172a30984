package io.tidewater.cli.terminal;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Objects;

/** Tells a reader that has gone away from a failure to write, such as a full disk. */
final class StandardOutput extends OutputStream {
  private final OutputStream target;

  StandardOutput(OutputStream target) {
    this.target = target;
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    try {
      target.write(bytes, offset, length);
    } catch (IOException e) {
      throw translate(e);
    }
  }

  @Override
  public void flush() {
    try {
      target.flush();
    } catch (IOException e) {
      throw translate(e);
    }
  }

  private static RuntimeException translate(IOException failure) {
    return isBrokenPipe(failure)
        ? new OutputClosedException(failure)
        : CommandException.failed("Could not write the output: " + failure.getMessage(), failure);
  }

  // Java gives only the system's message, in the user's language. Break a pipe to learn it.
  private static boolean isBrokenPipe(IOException failure) {
    try {
      Pipe pipe = Pipe.open();
      try (var sink = pipe.sink()) {
        pipe.source().close();
        sink.write(ByteBuffer.allocate(1));
      }
      return false;
    } catch (IOException broken) {
      return Objects.equals(broken.getMessage(), failure.getMessage());
    }
  }
}
