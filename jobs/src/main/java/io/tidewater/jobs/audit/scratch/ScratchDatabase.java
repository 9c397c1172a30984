package io.tidewater.jobs.audit.scratch;

import io.tidewater.jobs.pipeline.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.sqlite.JDBC;

/** A SQLite database that lasts for one audit, and keeps its data out of the heap. */
public final class ScratchDatabase implements AutoCloseable {
  private static final int CACHE_KIB = 64 << 10;

  private final Path file;
  private final Connection connection;
  private int tables;

  public ScratchDatabase(Path directory) throws IOException {
    file = Files.createTempFile(directory, "audit-", ".db");
    try {
      // DriverManager would miss a driver that is in the jar of a Flink job.
      connection = JDBC.createConnection("jdbc:sqlite:" + file.toUri(), withoutGeneratedKeys());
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

  public SortedGroups newSortedGroups() {
    try {
      return new SortedGroups(connection, "sorted" + tables++);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  static RefusedException failure(SQLException cause) {
    return new RefusedException(
        "The audit's scratch file failed. It is under tmp/ in --home, or in java.io.tmpdir on a cluster: "
            + cause.getMessage(),
        cause);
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
