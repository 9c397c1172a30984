package io.tidewater.cli.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;

/** A new MySQL server on the loopback address. It is killed when it is closed or this JVM dies. */
final class MySql implements AutoCloseable {
  static final String HOST = "127.0.0.1";
  static final String USER = "tidewater";
  static final String PASSWORD = UUID.randomUUID().toString().substring(0, 23);

  // The read returns when the pipe from this JVM closes. A socket's path must be short.
  private static final String SCRIPT =
      """
      bin=$1 host=$2 port=$3 user=$4 id=$5
      folder=$(mktemp -d) && cd "$folder" || exit
      trap 'rm -rf "$folder"' EXIT
      trap : INT TERM HUP
      cat > users.sql <<END
      SET sql_log_bin = 0;
      DROP USER root@localhost;
      CREATE USER $user@'$host' IDENTIFIED BY '$PASSWORD';
      GRANT ALL ON *.* TO $user@'$host';
      END
      set -- --no-defaults --user="$(id -un)" --datadir="$folder/data" --performance-schema=OFF \
        --innodb-doublewrite=OFF --innodb-flush-log-at-trx-commit=0 --innodb-redo-log-capacity=16M \
        --sync-binlog=0
      "$bin/mysqld" "$@" --initialize-insecure || exit
      "$bin/mysqld" "$@" --init-file="$folder/users.sql" --bind-address="$host" --port="$port" \
        --socket="$folder/socket" --mysqlx=OFF --skip-name-resolve --server-id="$id" \
        --gtid-mode=ON --enforce-gtid-consistency=ON --binlog-transaction-compression=ON &
      read -r _
      kill -KILL $!
      wait
      """;

  private final int port = freePort();
  private final Path log;
  private final Process process;

  /** Starts the server in {@code bin}, and does not wait for it. */
  MySql(Path bin, int id, Path log) throws IOException {
    this.log = log;
    var builder =
        new ProcessBuilder(
            "sh", "-c", SCRIPT, "sh", bin.toString(), HOST, "" + port, USER, "" + id);
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().put("PASSWORD", PASSWORD);
    process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  void awaitReady() {
    await()
        .atMost(Duration.ofMinutes(2))
        .failFast(() -> assertThat(process.isAlive()).as(Files.readString(log)).isTrue())
        .untilAsserted(() -> assertThat(log).content().contains("ready for connections"));
  }

  int port() {
    return port;
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection("jdbc:mysql://%s:%d/".formatted(HOST, port), USER, PASSWORD);
  }

  void execute(String... statements) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** Each row's values, separated by spaces. */
  List<String> query(String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet found = statement.executeQuery(sql)) {
      while (found.next()) {
        StringJoiner row = new StringJoiner(" ");
        for (int i = 1; i <= found.getMetaData().getColumnCount(); i++) {
          row.add(found.getString(i));
        }
        rows.add(row.toString());
      }
    }
    return rows;
  }

  void follow(MySql primary) throws SQLException {
    execute(
        ("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = '%s',"
                + " SOURCE_PASSWORD = '%s', SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1")
            .formatted(HOST, primary.port, USER, PASSWORD),
        "START REPLICA");
  }

  /** Waits until this replica has all that the primary has committed. */
  void catchUpWith(MySql primary) throws SQLException {
    String committed = primary.query("SELECT @@global.gtid_executed").get(0);
    assertThat(query("SELECT WAIT_FOR_EXECUTED_GTID_SET('%s', 60)".formatted(committed)))
        .containsExactly("0");
  }

  void promote() throws SQLException {
    execute("STOP REPLICA", "RESET REPLICA ALL");
  }

  void kill() throws IOException {
    process.getOutputStream().close();
    process.onExit().join();
  }

  @Override
  public void close() throws IOException {
    kill();
  }

  private static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
