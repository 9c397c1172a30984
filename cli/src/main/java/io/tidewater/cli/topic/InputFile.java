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

/** A file of records whose every line has been checked, so that all or none of it is sent. */
public final class InputFile implements AutoCloseable {
  private final Path path;
  private final FileChannel channel;
  private final long size;
  private final LineFormat format;
  private Peak largest = new Peak(0, 0);
  private Peak highestPartition = new Peak(0, 0);

  /** The highest of some value, and the first line that has it. */
  private record Peak(int value, long line) {
    Peak with(int other, long otherLine) {
      return other > value ? new Peak(other, otherLine) : this;
    }
  }

  private InputFile(Path path, FileChannel channel, LineFormat format) throws IOException {
    this.path = path;
    this.channel = channel;
    this.size = channel.size();
    this.format = format;
  }

  /**
   * Reads the file through once. A pipe is copied into the home first, to be read again.
   *
   * @throws CommandException if it cannot be read or has a bad line
   */
  public static InputFile check(Path path, LineFormat format, Home home) throws IOException {
    FileChannel channel = open(path, home);
    try {
      var input = new InputFile(path, channel, format);
      input.forEach(input::measure);
      return input;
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
  void forEach(ObjLongConsumer<Message> action) throws IOException {
    var lines = new LineReader(channel, size);
    try {
      for (byte[] line = lines.next(); line != null; line = lines.next()) {
        action.accept(format.parse(line), lines.number());
      }
    } catch (BadLineException e) {
      throw badLine(lines.number(), String.valueOf(e.getMessage()));
    }
  }

  /** Fails if a line names a partition that the topic lacks, or is too large for it. */
  void requireFits(String topic, int partitions, int maxBytes) {
    if (highestPartition.value() >= partitions) {
      throw badLine(
          highestPartition.line(),
          "topic %s has no partition %s; ask for more with --partitions"
              .formatted(topic, highestPartition.value()));
    }
    if (largest.value() > maxBytes) {
      throw badLine(
          largest.line(),
          "it has %s bytes, and the max.message.bytes of topic %s leaves room for %s"
              .formatted(largest.value(), topic, maxBytes));
    }
  }

  private void measure(Message message, long line) {
    largest = largest.with(message.size(), line);
    if (message.partition() != null) {
      highestPartition = highestPartition.with(message.partition(), line);
    }
  }

  private CommandException badLine(long line, String why) {
    return CommandException.failed("%s, line %s: %s. Nothing was sent.".formatted(path, line, why));
  }

  private static FileChannel open(Path path, Home home) throws IOException {
    if (Files.isDirectory(path)) {
      throw CommandException.badUsage("Cannot read " + path + ": it is a directory.");
    }
    InputStream pipe;
    try {
      if (Files.isRegularFile(path)) {
        return FileChannel.open(path, READ);
      }
      pipe = Files.newInputStream(path);
    } catch (IOException e) {
      throw CommandException.badUsage(
          "Cannot read " + path + ": " + CommandException.reason(e) + ".");
    }
    try (pipe) {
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
