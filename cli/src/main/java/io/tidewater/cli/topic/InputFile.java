package io.tidewater.cli.topic;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.terminal.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.ObjLongConsumer;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;

/** A file of records whose every line has been checked, so that all or none of it is sent. */
public final class InputFile implements AutoCloseable {
  static final String NOTHING_SENT = " Nothing was sent.";

  private final RecordInput input;
  private final FileChannel channel;
  private final long size;

  private InputFile(RecordInput input, FileChannel channel) throws IOException {
    this.input = input;
    this.channel = channel;
    this.size = channel.size();
  }

  /**
   * Reads the file through once. A pipe is copied into the home first, to be read again.
   *
   * @throws CommandException if it cannot be read or has a bad line
   */
  public static InputFile check(RecordInput input, Home home) throws IOException {
    return check(input, home, (message, line) -> {});
  }

  /** Also shows each record to an inspector, which may refuse the file. */
  static InputFile check(RecordInput input, Home home, ObjLongConsumer<InputRecord> inspector)
      throws IOException {
    FileChannel channel = open(input, home);
    try {
      var file = new InputFile(input, channel);
      file.read(inspector, NOTHING_SENT);
      return file;
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  /** Hands over each message with the number of its line. */
  public void forEach(ObjLongConsumer<InputRecord> action) throws IOException {
    read(action, "");
  }

  // Only as far as the size at the start, so that both readings agree on a file that is growing.
  private void read(ObjLongConsumer<InputRecord> action, String consequence) throws IOException {
    // A reader may close a stream at its end, and the channel is read twice.
    input.read(
        CloseShieldInputStream.wrap(
            new BoundedInputStream(Channels.newInputStream(channel.position(0)), size)),
        (message, line) -> {
          action.accept(message, line);
          return true;
        },
        consequence);
  }

  private static FileChannel open(RecordInput input, Home home) throws IOException {
    if (!input.isStandardInput() && Files.isRegularFile(input.path())) {
      try {
        return FileChannel.open(input.path(), READ);
      } catch (IOException e) {
        throw input.unopened(e);
      }
    }
    try (InputStream pipe = input.open()) {
      Path file = Files.createTempFile(home.directory("tmp"), "input", null);
      FileChannel copy = FileChannel.open(file, READ, WRITE, DELETE_ON_CLOSE);
      try {
        pipe.transferTo(Channels.newOutputStream(copy));
      } catch (IOException e) {
        copy.close();
        throw e;
      }
      return copy;
    }
  }
}
