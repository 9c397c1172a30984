package io.tidewater.cli.debezium;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Sessions that run random, overlapping transactions until they are closed. */
final class PostgresWriters implements AutoCloseable {
  private static final int SESSIONS = 3;
  private static final int LONGEST_PAUSE_MILLIS = 100;
  private static final Set<String> DEADLOCK_OR_DUPLICATE_KEY = Set.of("40P01", "23505");

  private final ExecutorService threads = Executors.newFixedThreadPool(SESSIONS);
  private final List<Future<?>> sessions = new ArrayList<>();
  private volatile boolean isClosed;

  PostgresWriters(Postgres postgres, List<PostgresTable> tables, Random seeds) {
    for (int i = 0; i < SESSIONS; i++) {
      var random = new Random(seeds.nextLong());
      sessions.add(
          threads.submit(
              () -> {
                try (Connection connection = postgres.connect()) {
                  connection.setAutoCommit(false);
                  while (!isClosed) {
                    transact(connection, tables, random);
                  }
                }
                return null;
              }));
    }
  }

  private static void transact(Connection connection, List<PostgresTable> tables, Random random)
      throws SQLException, InterruptedException {
    try {
      for (int changes = random.nextInt(1, 8); changes > 0; changes--) {
        tables.get(random.nextInt(tables.size())).change(connection, random);
        // Sets the pace, and lets transactions commit in another order than they wrote.
        Thread.sleep(random.nextInt(LONGEST_PAUSE_MILLIS));
      }
      if (random.nextInt(10) == 0) {
        connection.rollback();
      } else {
        connection.commit();
      }
    } catch (SQLException e) {
      if (!DEADLOCK_OR_DUPLICATE_KEY.contains(e.getSQLState())) {
        throw e;
      }
      connection.rollback();
    }
  }

  /** Waits for the last transactions, and throws what any session did. */
  @Override
  public void close() throws ExecutionException, InterruptedException {
    isClosed = true;
    threads.shutdown();
    for (Future<?> session : sessions) {
      session.get();
    }
  }
}
