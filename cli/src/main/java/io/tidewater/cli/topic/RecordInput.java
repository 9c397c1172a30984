package io.tidewater.cli.topic;

import io.tidewater.cli.terminal.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.input.CloseShieldInputStream;

/** A file of records that the user named, or standard input if the name is {@code -}. */
public record RecordInput(Path path, InputStream standardInput, LineFormat format) {

  /** Takes the records of a file, in order. */
  public interface Visitor {
    /** Takes a record with the number of the line on which it begins. False ends the reading. */
    boolean visit(InputRecord message, long line) throws IOException;
  }

  /** What messages call it. */
  public String name() {
    return isStandardInput() ? "standard input" : path.toString();
  }

  /** Whether the user wrote {@code -}. */
  public boolean isStandardInput() {
    return path.toString().equals("-");
  }

  /**
   * Reads the records once, and stores nothing.
   *
   * @throws CommandException if the file cannot be read, or cannot be cut into records
   */
  public void forEach(Visitor visitor) throws IOException {
    try (InputStream bytes = open()) {
      read(bytes, visitor, "");
    }
  }

  /** Reads these bytes as the file's. The message of a failure ends with the consequence. */
  void read(InputStream bytes, Visitor visitor, String consequence) {
    try {
      RecordSplitter records = SplitterChoice.split(InputDecoding.toUtf8(bytes));
      try {
        byte[] text = records.next();
        while (text != null && visitor.visit(format.parse(text), records.line())) {
          text = records.next();
        }
      } catch (BadLineException e) {
        throw badLine(records.line(), String.valueOf(e.getMessage()), consequence);
      }
    } catch (IOException e) {
      throw CommandException.failed(
          "Cannot read %s: %s.%s".formatted(name(), InputDecoding.reason(e), consequence), e);
    }
  }

  CommandException badLine(long line, String why, String consequence) {
    return CommandException.failed("%s, line %s: %s.%s".formatted(name(), line, why, consequence));
  }

  InputStream open() {
    if (isStandardInput()) {
      return CloseShieldInputStream.wrap(standardInput);
    }
    if (Files.isDirectory(path)) {
      throw CommandException.badUsage("Cannot read " + path + ": it is a directory.");
    }
    try {
      return Files.newInputStream(path);
    } catch (IOException e) {
      throw unopened(e);
    }
  }

  CommandException unopened(IOException failure) {
    return CommandException.badUsage(
        "Cannot read " + path + ": " + CommandException.reason(failure) + ".");
  }
}
