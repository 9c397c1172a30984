package io.tidewater.cli.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A new PostgreSQL server on the loopback address. It goes when it is closed or this JVM dies. */
final class Postgres implements AutoCloseable {
  static final String HOST = "127.0.0.1";
  static final String USER = "tidewater";
  static final String DATABASE = "postgres";

  // The read returns when the pipe from this JVM closes.
  private static final String SCRIPT =
      """
      bin=$1 host=$2 port=$3 user=$4
      folder=$(mktemp -d) && cd "$folder" || exit
      trap 'rm -rf "$folder"' EXIT
      trap : INT TERM HUP
      printf '%s\\n' "$PGPASSWORD" > password
      "$bin/initdb" -D data -U "$user" -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N ||
        exit
      "$bin/postgres" -D data -h "$host" -p "$port" -k '' -F \
        -c wal_level=logical -c deadlock_timeout=50ms &
      read -r _
      kill -QUIT $!
      wait
      """;

  private final String password = UUID.randomUUID().toString();
  private final int port = freePort();
  private final Process process;

  /** Starts the programs in {@code bin}, and waits until the server answers. */
  Postgres(Path bin, Path log) throws IOException {
    List<String> command = new ArrayList<>();
    if (new UnixSystem().getUid() == 0) {
      // PostgreSQL refuses to run as root.
      command.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
    }
    command.addAll(List.of("sh", "-c", SCRIPT, "sh", bin.toString(), HOST, "" + port, USER));
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    // The caller's TMPDIR may be closed to that user, and its PG variables are for another server.
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().put("PGPASSWORD", password);
    process = builder.redirectOutput(log.toFile()).start();
    await()
        .atMost(Duration.ofMinutes(1))
        .failFast(() -> assertThat(process.isAlive()).as(Files.readString(log)).isTrue())
        .untilAsserted(() -> assertThat(log).content().contains("ready to accept connections"));
  }

  int port() {
    return port;
  }

  String password() {
    return password;
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://%s:%d/%s?stringtype=unspecified".formatted(HOST, port, DATABASE),
        USER,
        password);
  }

  /** Runs statements in a transaction of their own. */
  void execute(String sql) throws SQLException {
    try (Connection connection = connect()) {
      execute(connection, sql);
    }
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().join();
  }

  private static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
