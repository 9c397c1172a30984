package io.tidewater.jobs.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.SourceRule.Effect;
import io.tidewater.sinks.SourceRule.Version;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceTablesTest {
  private static final Set<String> TOPICS =
      Set.of("a.s.orders", "b.s.orders", "a.s.items", "routed", "other");

  /** A change is its op, table, connector, topic, position and time; a dash is a null. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          one table                  | c d.s.orders a routed 1 1     | c d.s.orders a other 2 2      | UPSERT  | true
          two tables                 | c d.s.orders a routed 1 1     | u d.s.items a routed 2 2      | UPSERT  | false
          two databases              | r d.s.orders a routed 1 1     | r e.s.orders a routed 2 2     | UPSERT  | false
          a declared rename          | c d.s.old a routed 1 1        | u d.s.new a routed 2 2        | UPSERT  | true
          a move                     | d d.s.orders a routed 1 1     | c d.s.items a routed 2 1      | UPSERT  | true
          a move in a history        | d d.s.orders a routed 1 1     | c d.s.items a routed 2 1      | HISTORY | true
          a delete inside a life     | d d.s.orders a routed 1 1     | u d.s.items a routed 2 2      | HISTORY | false
          a delete in an archive     | d d.s.orders a routed 1 1     | c d.s.items a routed 2 1      | INGEST  | false
          a new connector            | u d.s.orders a a.s.orders 1 1 | r d.s.orders b b.s.orders 2 2 | UPSERT  | true
          two connectors at once     | c d.s.orders a a.s.orders 1 1 | c d.s.orders b b.s.orders 1 1 | UPSERT  | true
          two servers insert a key   | c d.s.orders a a.s.orders 1 1 | c d.s.orders b b.s.orders 2 1 | UPSERT  | false
          two servers' positions     | u d.s.orders a a.s.orders 1 9 | r d.s.orders b b.s.orders 2 2 | UPSERT  | false
          a backfilled row           | r - - backfill:x 0 1          | c d.s.orders a routed 2 2     | UPSERT  | true
          another engine's row       | - - - - - -                   | c d.s.orders a routed 2 2     | UPSERT  | true
          an old row, its table      | c - - a.s.orders 1 1          | c d.s.orders a a.s.orders 2 2 | UPSERT  | true
          an old row, another table  | c - - a.s.orders 1 1          | d d.s.items a a.s.items 2 2   | UPSERT  | false
          an old row, another schema | c - - a.t.orders 1 1          | u d.s.orders a a.s.orders 2 2 | UPSERT  | false
          an old row, a new prefix   | c - - a.s.orders 1 1          | u d.s.orders b b.s.orders 2 2 | UPSERT  | true
          an old row, a new topic    | c - - gone 1 1                | u d.s.orders a routed 2 2     | UPSERT  | true
          an old row, a second topic | c - - other 1 1               | u d.s.orders a routed 2 2     | UPSERT  | false
          an old routed row, updated | c - - routed 1 1              | u d.s.orders a routed 2 2     | UPSERT  | true
          an old routed row, made    | c - - routed 1 1              | c d.s.items a routed 2 2      | UPSERT  | false
          an old routed row, cleared | c - - routed 1 1              | t d.s.items a routed 2 2      | UPSERT  | false
          its own Kafka tombstone    | c d.s.orders a routed 1 1     | d - - routed 2 -              | UPSERT  | true
          another's Kafka tombstone  | c d.s.orders a a.s.orders 1 1 | d - - a.s.items 2 -           | UPSERT  | false
          """)
  void aChangeMayFollowAnother(
      String what, String lower, String higher, String job, boolean isAllowed) {
    var rule = new SourceTables(job.equals("HISTORY"), TOPICS, Set.of("d.s.old", "d.s.new"));

    assertThat(rule.objection(version(lower, job), version(higher, job)).isEmpty())
        .as(what)
        .isEqualTo(isAllowed);
  }

  private static Version version(String change, String job) {
    String[] parts = change.split(" ", -1);
    String[] columns = {
      "_source_op",
      "_source_table",
      "_source_name",
      "_kafka_topic",
      "_source_position",
      "_source_timestamp"
    };
    Map<String, Object> values = new HashMap<>();
    for (int i = 0; i < columns.length; i++) {
      if (!parts[i].equals("-")) {
        values.put(columns[i], i == columns.length - 1 ? Long.valueOf(parts[i]) : parts[i]);
      }
    }
    boolean deletes = parts[0].equals("d") && job.equals("UPSERT");
    return new Version(
        parts[0].equals("t") ? Effect.TRUNCATE : deletes ? Effect.DELETE : Effect.ROW, values);
  }
}
