package io.tidewater.jobs.audit.scratch;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Values on disk, sorted by group and then by an order key. Both compare as unsigned bytes. */
public final class SortedGroups {
  /** Takes one group's values in their order. */
  public interface Group {
    void add(byte[] value);

    void end();
  }

  private final PreparedStatement insert;
  private final PreparedStatement all;
  private final PreparedStatement range;
  private final PreparedStatement floor;
  private final PreparedStatement distinct;
  private final PreparedStatement clear;
  private boolean isEmpty = true;

  /** The statements close with the connection. */
  SortedGroups(Connection connection, String name) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE %s (grp BLOB, ord BLOB, val BLOB)".formatted(name));
      // Made first, because SQLite would sort in the system's temporary directory.
      statement.execute("CREATE INDEX %1$s_order ON %1$s (grp, ord)".formatted(name));
    }
    String ofGroup = " FROM " + name + " WHERE grp = ?";
    insert = connection.prepareStatement("INSERT INTO " + name + " VALUES (?, ?, ?)");
    all = connection.prepareStatement("SELECT grp, val FROM " + name + " ORDER BY grp, ord");
    range = connection.prepareStatement("SELECT val" + ofGroup + " AND ord >= ? AND ord < ?");
    floor =
        connection.prepareStatement(
            "SELECT val" + ofGroup + " AND ord <= ? ORDER BY ord DESC LIMIT 1");
    distinct =
        connection.prepareStatement("SELECT count(*) FROM (SELECT DISTINCT ord" + ofGroup + ")");
    clear = connection.prepareStatement("DELETE FROM " + name);
  }

  public void put(byte[] group, byte[] order, byte[] value) {
    try {
      bind(insert, group, order, value).executeUpdate();
      isEmpty = false;
    } catch (SQLException e) {
      throw ScratchDatabase.failure(e);
    }
  }

  public void forEachGroup(Function<byte[], Group> groups) {
    try (ResultSet rows = all.executeQuery()) {
      boolean hasMore = rows.next();
      while (hasMore) {
        byte[] key = rows.getBytes(1);
        Group group = groups.apply(key);
        for (; hasMore && Arrays.equals(key, rows.getBytes(1)); hasMore = rows.next()) {
          group.add(rows.getBytes(2));
        }
        group.end();
      }
    } catch (SQLException e) {
      throw ScratchDatabase.failure(e);
    }
  }

  /** Passes on a group's values from one place in its order up to, and not including, another. */
  public void forRange(byte[] group, byte[] from, byte[] to, Consumer<byte[]> values) {
    if (isEmpty) {
      return;
    }
    try (ResultSet rows = bind(range, group, from, to).executeQuery()) {
      while (rows.next()) {
        values.accept(rows.getBytes(1));
      }
    } catch (SQLException e) {
      throw ScratchDatabase.failure(e);
    }
  }

  /** The group's last value that is not past this place. */
  public Optional<byte[]> floor(byte[] group, byte[] order) {
    if (isEmpty) {
      return Optional.empty();
    }
    try (ResultSet rows = bind(floor, group, order).executeQuery()) {
      return rows.next() ? Optional.of(rows.getBytes(1)) : Optional.empty();
    } catch (SQLException e) {
      throw ScratchDatabase.failure(e);
    }
  }

  /** The number of different places in a group. */
  public long places(byte[] group) {
    try (ResultSet rows = bind(distinct, group).executeQuery()) {
      return rows.next() ? rows.getLong(1) : 0;
    } catch (SQLException e) {
      throw ScratchDatabase.failure(e);
    }
  }

  public void clear() {
    try {
      if (!isEmpty) {
        clear.executeUpdate();
      }
      isEmpty = true;
    } catch (SQLException e) {
      throw ScratchDatabase.failure(e);
    }
  }

  private static PreparedStatement bind(PreparedStatement statement, byte[]... values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setBytes(i + 1, values[i]);
    }
    return statement;
  }
}
