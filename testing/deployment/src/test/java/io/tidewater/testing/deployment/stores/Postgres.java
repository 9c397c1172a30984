package io.tidewater.testing.deployment.stores;

import com.sun.security.auth.module.UnixSystem;
import io.tidewater.testing.deployment.rig.Child;
import io.tidewater.testing.deployment.rig.Ports;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Tools;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;

/**
 * A PostgreSQL server with the database {@code iceberg}, where {@code tidewater} may make tables.
 */
public final class Postgres implements AutoCloseable {
  private static final String SCRIPT =
      """
      printf '%s\\n' "$ADMIN_PASSWORD" > "$2/password"
      "$1/initdb" -D "$2/data" -U admin -A scram-sha-256 --pwfile "$2/password" -E UTF8 --no-locale -N
      exec "$1/postgres" -D "$2/data" -h 127.0.0.1 -p "$3" -k '' -F
      """;

  // A user that is not this JVM's may have to reach it.
  private final Shell shell = new Shell(Path.of("/tmp"));
  private final String adminPassword = UUID.randomUUID().toString();
  private final int port = Ports.free();
  private final String data;
  private final Child server;

  public Postgres(Path log, String password) throws SQLException {
    // PostgreSQL refuses to run as root.
    List<String> asUser =
        new UnixSystem().getUid() == 0
            ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
            : List.of();
    data = shell.check(asUser, "mktemp", "-d", "/tmp/postgres.XXXXXX").strip();
    server =
        shell
            .with("ADMIN_PASSWORD", adminPassword)
            .start(log, asUser, "sh", "-ec", SCRIPT, "sh", Tools.postgresql(), data, port);
    server.await("PostgreSQL", () -> server.log().contains("ready to accept connections"));
    execute("postgres", "CREATE DATABASE iceberg");
    execute("iceberg", "CREATE USER tidewater; GRANT CREATE ON SCHEMA public TO tidewater");
    changePassword(password);
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  /** Where the catalog says that a table's metadata is. */
  public String metadataLocation(String table) throws SQLException {
    try (Connection connection = connect("iceberg");
        PreparedStatement query =
            connection.prepareStatement(
                "SELECT metadata_location FROM iceberg_tables WHERE table_name = ?")) {
      query.setString(1, table);
      try (ResultSet row = query.executeQuery()) {
        row.next();
        return row.getString(1);
      }
    }
  }

  void changePassword(String password) throws SQLException {
    execute("iceberg", "ALTER USER tidewater PASSWORD '" + password + "'");
  }

  /** Ends the user's sessions, as a restart of the server does. */
  void endSessions() throws SQLException {
    execute(
        "iceberg",
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'tidewater'");
  }

  private Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://" + address() + "/" + database, "admin", adminPassword);
  }

  @Override
  public void close() {
    server.terminate();
    shell.check("rm", "-rf", data);
  }

  private void execute(String database, String sql) throws SQLException {
    try (Connection connection = connect(database);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
