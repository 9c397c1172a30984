package io.tidewater.testing.support.connector;

import io.tidewater.testing.support.connector.Transaction.Write;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One table of a database and its connector, with all that can befall them. */
public final class ConnectorModel {
  /** How much of the log a transaction takes. */
  static final long ROOM = 100;

  private static final int KEYS = 12;

  /** How far back a stretch that is sent again may reach. */
  public enum Stretches {
    /** As a connector's do. */
    WITHIN_A_LOG,
    /** As those of a tool that copies the topic do. */
    ACROSS_LOGS
  }

  private final Database database;
  private final Stretches stretches;
  private final Random random;
  private final Map<Integer, String> rows = new TreeMap<>();

  /** For each key, the commit that released its lock. */
  private final Map<Integer, Long> unlockedAt = new HashMap<>();

  /** What the connector has sent, each once. A stretch that is sent again is its end. */
  private final List<Sent> stream = new ArrayList<>();

  /** The latest transactions that it has streamed, which a replica has too. */
  private final List<Transaction> replicated = new ArrayList<>();

  private long clock = Instant.parse("2026-03-02T09:00:00Z").toEpochMilli();

  /** The connector's clock, which never lags. */
  private long latestTime = clock;

  private int transactions;
  private int values;
  private int server = 1;
  private long file = 5000;
  private long end = 900_000_000;
  private long previousCommit;
  private boolean isAmbiguous;
  private boolean hasSnapshot;

  public ConnectorModel(Database database, Stretches stretches, Random random) {
    this.stretches = stretches;
    this.database = database;
    this.random = random;
  }

  /** What {@code SELECT *} gives. */
  public Map<Integer, String> rows() {
    return Map.copyOf(rows);
  }

  /** Whether a new server has sent old transactions at positions among those of the old one. */
  public boolean isAmbiguous() {
    return isAmbiguous;
  }

  /** Lets something happen, and returns all that the connector sends for it. */
  public List<Sent> step() {
    tick(random.nextInt(4) == 0 ? random.nextInt(3000) : 1);
    int dice = random.nextInt(100);
    if (dice < 6) {
      return snapshot();
    } else if (dice < 22) {
      return sendAgain();
    } else if (dice < 28 && database.hasServerIds()) {
      return failOver();
    } else if (dice < 32) {
      return restore();
    }
    return send(commit(true));
  }

  private List<Sent> sendAgain() {
    int from = Math.max(0, stream.size() - 1 - random.nextInt(25));
    // A delete and its tombstone have one offset.
    from -= from < stream.size() && stream.get(from).envelope() == null ? 1 : 0;
    return List.copyOf(stream.subList(from, stream.size()));
  }

  /** The connector loses its place, misses some writes, and reads the table. */
  private List<Sent> snapshot() {
    for (int missed = random.nextInt(3); missed > 0; missed--) {
      commit(false);
      end += ROOM;
    }
    tick(1);
    end += 1;
    hasSnapshot = true;
    List<Sent> sent = new ArrayList<>();
    String source = database.snapshot(file, end, clock);
    rows.forEach((id, value) -> sent.add(record("r", source, new Write(id, value), transactions)));
    stream.addAll(sent);
    replicated.clear();
    previousCommit = 0;
    // A binlog's times are whole seconds.
    tick(database.hasServerIds() ? 1000 : 1);
    return sent;
  }

  /** A replica takes over. Its clock may lag, and it has a log of its own. */
  private List<Sent> failOver() {
    List<Transaction> again = new ArrayList<>();
    if (database.hasGtids()) {
      again.addAll(
          replicated.subList(
              Math.max(0, replicated.size() - random.nextInt(4)), replicated.size()));
      stream.removeIf(sent -> again.stream().anyMatch(each -> each.number() == sent.transaction()));
      replicated.removeAll(again);
      for (int unsent = random.nextInt(2); unsent > 0; unsent--) {
        again.add(commit(true));
      }
    }
    // After only a snapshot, which names no server, there is just the clock to go by.
    clock -= hasSnapshot ? 0 : random.nextInt(5000);
    server++;
    beginLog();
    int distance = random.nextInt(3);
    file += distance == 0 ? 0 : distance == 1 ? -40 : 3;
    end =
        distance == 0 ? end - ROOM * random.nextInt(8) - 37 : 1_000_000 + ROOM * random.nextInt(50);
    isAmbiguous |= !again.isEmpty();
    List<Sent> sent = new ArrayList<>();
    again.forEach(transaction -> sent.addAll(send(transaction)));
    return sent;
  }

  /** The same data on the same server, in a log that begins again. */
  private List<Sent> restore() {
    clock = latestTime;
    tick(60_000);
    file -= 50;
    end = Math.max(10_000, end - 20_000_000);
    beginLog();
    unlockedAt.clear();
    replicated.clear();
    previousCommit = 0;
    return random.nextBoolean() ? snapshot() : send(commit(true));
  }

  private Transaction commit(boolean mayDelete) {
    List<List<Write>> statements = new ArrayList<>();
    long firstWrite = end - random.nextInt(500);
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      List<Write> statement = new ArrayList<>();
      for (int rowsLeft = 1 + random.nextInt(3); rowsLeft > 0; rowsLeft--) {
        int id = random.nextInt(KEYS);
        boolean deletes = mayDelete && rows.containsKey(id) && random.nextInt(3) == 0;
        String value = deletes ? null : "v" + values++;
        rows.compute(id, (same, old) -> value);
        statement.add(new Write(id, value));
        firstWrite = Math.max(firstWrite, unlockedAt.getOrDefault(id, 0L) + 1);
      }
      statements.add(statement);
    }
    statements.forEach(each -> each.forEach(write -> unlockedAt.put(write.id(), end + ROOM)));
    return new Transaction(++transactions, server, clock, firstWrite, statements);
  }

  private List<Sent> send(Transaction transaction) {
    end += ROOM;
    List<Sent> sent = new ArrayList<>();
    for (int statement = 0; statement < transaction.statements().size(); statement++) {
      List<Write> writes = transaction.statements().get(statement);
      for (int row = 0; row < writes.size(); row++) {
        Write write = writes.get(row);
        String source =
            database.change(
                new Database.Place(transaction, file, end, previousCommit, statement, row));
        sent.add(record(write.value() == null ? "d" : "u", source, write, transaction.number()));
        if (write.value() == null) {
          sent.add(new Sent(write.id(), null, null, transaction.number()));
        }
      }
      // PostgreSQL's connector, if it restarts before its first commit, takes a write for one.
      if (previousCommit == 0 && random.nextBoolean()) {
        previousCommit = transaction.firstWrite() + 10L * statement + writes.size() - 1;
      }
    }
    previousCommit = end;
    stream.addAll(sent);
    replicated.add(transaction);
    if (random.nextInt(10) == 0) {
      file++;
    }
    return sent;
  }

  private void beginLog() {
    if (stretches == Stretches.WITHIN_A_LOG) {
      stream.clear();
    }
  }

  private void tick(long millis) {
    clock += millis;
    latestTime += millis;
  }

  private Sent record(String op, String source, Write write, int transaction) {
    @Nullable String value = write.value();
    String images =
        value == null
            ? "'before':{'id':%d},'after':null".formatted(write.id())
            : "'before':null,'after':{'id':%d,'v':'%s'}".formatted(write.id(), value);
    String envelope =
        "{'op':'%s','source':{'name':'shop',%s},%s,'ts_ms':%d}"
            .formatted(op, source, images, latestTime);
    return new Sent(write.id(), envelope.replace('\'', '"'), value, transaction);
  }
}
