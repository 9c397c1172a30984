package io.tidewater.cli.audit;

import io.tidewater.cli.terminal.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** A SQLite database that lasts for one audit, and keeps its data out of the heap. */
final class Scratch implements AutoCloseable {
  private static final int CACHE_KIB = 64 << 10;

  private final Path file;
  private final Connection connection;
  private int shelves;

  Scratch(Path directory) throws IOException {
    file = Files.createTempFile(directory, "audit-", ".db");
    try {
      connection =
          DriverManager.getConnection("jdbc:sqlite:" + file.toUri(), withoutGeneratedKeys());
      try (Statement statement = connection.createStatement()) {
        statement.execute("PRAGMA journal_mode = OFF");
        statement.execute("PRAGMA synchronous = OFF");
        statement.execute("PRAGMA cache_size = -" + CACHE_KIB);
      }
      connection.setAutoCommit(false);
    } catch (SQLException e) {
      throw failure(e);
    } finally {
      // Where an open file can be unlinked, not even a kill leaves a copy of the rows behind.
      var unused = file.toFile().delete();
    }
  }

  Shelf newShelf() {
    try {
      return new Shelf(connection, "shelf" + shelves++);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  static CommandException failure(SQLException cause) {
    return CommandException.failed(
        "The audit's scratch file, under tmp/ in --home, failed: " + cause.getMessage(), cause);
  }

  @Override
  public void close() throws IOException {
    try (connection) {
      // Without a journal there is no rolling back.
      connection.commit();
    } catch (SQLException e) {
      throw failure(e);
    } finally {
      Files.deleteIfExists(file);
    }
  }

  private static Properties withoutGeneratedKeys() {
    Properties properties = new Properties();
    properties.setProperty("jdbc.get_generated_keys", "false");
    return properties;
  }
}
