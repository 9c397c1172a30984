package io.tidewater.cli.debezium;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;

/** A table of the database, and the random statements that change it. */
final class PostgresTable {
  static final int FIRST_ROWS = 200;

  /** The key of a row that random statements leave alone. */
  static final int QUIET_KEY = 0;

  private static final int KEYS = 300;
  private static final int BUSY_KEYS = 5;

  private final List<PostgresColumn> columns = new CopyOnWriteArrayList<>();
  private final String name;

  /** Creates the table with its first rows. */
  PostgresTable(Postgres postgres, String name, boolean isIdentityFull, Random random)
      throws SQLException {
    this.name = name;

    columns.addAll(PostgresColumn.SMALL_ONES);
    columns.addAll(PostgresColumn.LARGE_ONES);
    String definitions = columns.stream().map(PostgresColumn::definition).collect(joining(", "));
    try (Connection connection = postgres.connect()) {
      Postgres.execute(
          connection,
          "CREATE TABLE %1$s (id integer PRIMARY KEY, %2$s); ALTER TABLE %1$s REPLICA IDENTITY %3$s"
              .formatted(name, definitions, isIdentityFull ? "FULL" : "DEFAULT"));
      for (int key = QUIET_KEY; key < FIRST_ROWS; key++) {
        insert(connection, key, random);
      }
    }
  }

  String name() {
    return name;
  }

  void add(Postgres postgres, PostgresColumn column) throws SQLException {
    postgres.execute("ALTER TABLE %s ADD COLUMN %s".formatted(name, column.definition()));
    columns.add(column);
  }

  /** Runs one or a few random statements. */
  void change(Connection connection, Random random) throws SQLException {
    int key = key(random);
    switch (random.nextInt(10)) {
      case 0, 1 -> insert(connection, key, random);
      case 2 -> delete(connection, key);
      case 3 -> {
        delete(connection, key);
        insert(connection, key, random);
        update(connection, key, key, random);
      }
      case 4 -> update(connection, key, key + 3, random);
      case 5, 6 -> {
        int newKey = key(random);
        Postgres.execute(
            connection,
            """
            UPDATE %1$s SET id = %3$d
            WHERE id = %2$d AND NOT EXISTS (SELECT FROM %1$s WHERE id = %3$d AND id <> %2$d)
            """
                .formatted(name, key, newKey));
        update(connection, newKey, newKey, random);
      }
      default -> update(connection, key, key, random);
    }
  }

  private static int key(Random random) {
    return QUIET_KEY + 1 + random.nextInt(random.nextInt(4) == 0 ? BUSY_KEYS : KEYS);
  }

  private void insert(Connection connection, int key, Random random) throws SQLException {
    List<PostgresColumn> all = List.copyOf(columns);
    String sql =
        "INSERT INTO %s VALUES (%d%s) ON CONFLICT DO NOTHING"
            .formatted(name, key, ", ?".repeat(all.size()));
    execute(connection, sql, all, random);
  }

  // Most columns are left as they are, so a value that was once misread stays in the table.
  private void update(Connection connection, int firstKey, int lastKey, Random random)
      throws SQLException {
    List<PostgresColumn> some = columns.stream().filter(column -> random.nextInt(8) == 0).toList();
    String assignments = some.stream().map(each -> ", " + each.name() + " = ?").collect(joining());
    String sql =
        "UPDATE %s SET id = id%s WHERE id BETWEEN %d AND %d"
            .formatted(name, assignments, firstKey, lastKey);
    execute(connection, sql, some, random);
  }

  private void delete(Connection connection, int key) throws SQLException {
    Postgres.execute(connection, "DELETE FROM %s WHERE id = %d".formatted(name, key));
  }

  private static void execute(
      Connection connection, String sql, List<PostgresColumn> parameters, Random random)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.size(); i++) {
        statement.setString(i + 1, parameters.get(i).next(random));
      }
      statement.execute();
    }
  }
}
