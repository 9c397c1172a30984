package io.tidewater.operators.format.internal.changelog;

import io.tidewater.operators.decode.ChangeLog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A database with few keys, and the records that a tool writes of it. */
final class ToolModel {
  record Row(long id, String name, long n) {
    String json(String quote) {
      return "{'id':%s%d%s,'name':'%s','n':%s%d%s}"
          .formatted(quote, id, quote, name, quote, n, quote);
    }
  }

  record RowChange(@Nullable Row before, @Nullable Row after) {
    Row row() {
      return after == null ? before : after;
    }
  }

  /**
   * One statement. Its time is that of its start, so it may be before that of the one before it.
   */
  record Statement(int number, int kind, long second, List<RowChange> rows) {}

  record Sent(int partition, String value, long at) {}

  final Map<Long, Row> table = new TreeMap<>();
  final List<Statement> log = new ArrayList<>();

  private final ChangeLog.Tool tool;
  private final Random random;
  private final int partitions;
  private long second = LogPartition.NOW / 1000 - 100_000;
  private long clock = LogPartition.NOW;
  private long batch;

  ToolModel(ChangeLog.Tool tool, Random random, int partitions) {
    this.tool = tool;
    this.random = random;
    this.partitions = partitions;
  }

  /**
   * Runs a statement: 0 inserts, 1 updates, and 2 deletes. Few values make equal changes likely.
   */
  Statement change() {
    int kind = table.isEmpty() ? 0 : random.nextInt(3);
    List<RowChange> rows = new ArrayList<>();
    for (int tries = tool == ChangeLog.Tool.CANAL ? 1 + random.nextInt(5) : 1; tries > 0; tries--) {
      long id = random.nextInt(6);
      Row before = table.get(id);
      // Between partitions, one statement's rows have no order.
      boolean mayMove =
          partitions == 1 || tool != ChangeLog.Tool.CANAL || (tries == 1 && rows.isEmpty());
      long newId = kind == 1 && mayMove && random.nextInt(3) == 0 ? random.nextInt(6) : id;
      Row after = kind == 2 ? null : new Row(newId, "v" + random.nextInt(2), random.nextInt(2));
      if ((before == null) == (kind == 0)
          && !Objects.equals(before, after)
          && (newId == id || !table.containsKey(newId))) {
        table.remove(id);
        if (after != null) {
          table.put(newId, after);
        }
        rows.add(new RowChange(before, after));
      }
    }
    if (rows.isEmpty()) {
      return change();
    }
    second += random.nextInt(4) == 0 ? 1 : 0;
    long waited = tool != ChangeLog.Tool.OGG && random.nextInt(8) == 0 ? random.nextInt(5) : 0;
    log.add(new Statement(log.size() + 1, kind, second - waited, rows));
    return log.get(log.size() - 1);
  }

  /** Canal counts its batches from 1 again. */
  void restart() {
    batch = 0;
  }

  /** A row goes to the partition of its new key. */
  List<Sent> send(Statement statement) {
    clock += partitions == 1 ? random.nextInt(2) : 1;
    batch += batch == 0 ? 1 : random.nextInt(2);
    List<Sent> sent = new ArrayList<>();
    statement.rows().stream()
        .collect(Collectors.groupingBy(change -> (int) change.row().id() % partitions))
        .forEach(
            (partition, rows) -> sent.add(new Sent(partition, record(statement, rows), clock)));
    return sent;
  }

  private String record(Statement statement, List<RowChange> rows) {
    RowChange only = rows.get(0);
    int kind = statement.kind();
    Instant time = Instant.ofEpochSecond(statement.second());
    return switch (tool) {
      case CANAL ->
          "{'data':%s,'old':%s,'database':'db','table':'t','es':%d,'ts':%d,'id':%d,'isDdl':false,'pkNames':['id'],'mysqlType':{'id':'bigint(20)','name':'varchar(9)','n':'int(11)'},'type':'%s'}"
              .formatted(
                  rows.stream().map(change -> change.row().json("'")).toList(),
                  kind == 1 ? rows.stream().map(change -> changed(change, "'")).toList() : null,
                  time.toEpochMilli(),
                  clock,
                  batch,
                  List.of("INSERT", "UPDATE", "DELETE").get(kind));
      case MAXWELL ->
          "{'database':'db','table':'t','type':'%s','ts':%d,'xid':%d,'commit':true,'data':%s%s}"
              .formatted(
                  List.of("insert", "update", "delete").get(kind),
                  statement.second(),
                  statement.number() ^ 3,
                  only.row().json(""),
                  kind == 1 ? ",'old':" + changed(only, "") : "");
      case OGG ->
          "{'table':'DB.T','op_type':'%s','op_ts':'%s','current_ts':'%d','pos':'%020d','before':%s,'after':%s}"
              .formatted(
                  "IUD".charAt(kind),
                  time.toString().replace('T', ' ').replace("Z", ".000000"),
                  clock,
                  100 * statement.number(),
                  kind == 0 ? null : only.before().json(""),
                  kind == 2 ? null : only.after().json(""));
      case DMS ->
          "{'data':%s,%s'metadata':{'timestamp':'%s','record-type':'data','operation':'%s','schema-name':'db','table-name':'t','transaction-id':%d}}"
              .formatted(
                  only.row().json(""),
                  kind == 1 ? "'was':{'id':" + only.before().id() + "}," : "",
                  Instant.ofEpochMilli(clock),
                  List.of("insert", "update", "delete").get(kind),
                  4 + (statement.number() ^ 3));
      case DEBEZIUM -> throw new IllegalArgumentException("Debezium has a model of its own");
    };
  }

  private static String changed(RowChange change, String quote) {
    Row old = change.before();
    StringJoiner fields = new StringJoiner(",", "{", "}");
    if (old.id() != change.after().id()) {
      fields.add("'id':" + quote + old.id() + quote);
    }
    if (!old.name().equals(change.after().name())) {
      fields.add("'name':'" + old.name() + "'");
    }
    if (old.n() != change.after().n()) {
      fields.add("'n':" + quote + old.n() + quote);
    }
    return fields.toString();
  }
}
