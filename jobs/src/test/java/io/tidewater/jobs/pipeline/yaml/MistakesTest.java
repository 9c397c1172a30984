package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.with;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.write;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MistakesTest {
  @TempDir Path directory;

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      name: ../up | 1 | cannot name a directory | no dot first
      name: | 1 | name has no value | name: orders
      name: [a] | 1 | not a list | name: orders
      job: upsret | 2 | not a known value | did you mean 'upsert'
      job: ingest | 6 | block of another job | job: upsert
      rollup: {group-by: id} | 8 | block of another job | job: rollup
      history: {key: id} | 8 | block of another job | job: history
      source: orders | 3 | must be a map | topics
      source: {topic: orders} | 3 | unknown option 'source.topic' | did you mean 'topics'
      source: {topics:orders} | 3 | no space follows | name: value
      source: {topics: []} | 3 | is empty | [orders]
      source: {topics: 'a,b'} | 3 | legal Kafka topic | as a list
      source: {topics: ..} | 3 | legal Kafka topic | 249
      source: {topics: [a, a]} | 3 | named twice | remove
      source: {topics: orders.dead} | 1 | also a source topic | their own
      source: {topics: a, brokers: kafka} | 3 | host:port | 9092
      source: {topics: a, start: lates} | 3 | place to start | did you mean 'latest'
      source: {topics: a, start: 2026-03-02} | 3 | place to start | with its zone
      source: {topics: a, start: {group: old}} | 3 | unknown option | {offsets:
      source: {topics: a, start: {offsets: {a: {0: 1}, b: {0: 1}}}} | 3 | not a source topic | remove
      source: {topics: [a, b], start: {offsets: {a: {0: 1}}}} | 3 | lacks topic b | every
      source: {topics: a, start: {offsets: {a: {0: 1, 2: 1}}}} | 3 | lacks partition 1 | from 0 up
      source: {topics: a, start: {offsets: {a: {}}}} | 3 | lacks partition 0 | from 0 up
      source: {topics: a, start: {offsets: {a: {0: -2}}}} | 3 | not an offset | whole number
      source: {topics: a, format: avro} | 3 | Avro needs a registry | url:
      source: {topics: a, key-format: avro} | 3 | Avro needs a registry | url:
      source: {topics: a, schema-registry: {url: x}} | 3 | only for Avro | remove
      source: {topics: a, properties: {isolation.level: x}} | 3 | read_committed | remove
      source: {topics: a, properties: {auto: {offset.reset: x}}} | 3 | must control | remove
      source: {topics: a, properties: {bootstrap.servers: x}} | 3 | may not | source.brokers
      columns: [id, at] | 4 | must be a map | order_id: string
      columns: {id: strng, at: timestamp} | 4 | not a known type | did you mean 'string'
      columns: {id: int, at: datetime} | 4 | not a known type | did you mean 'timestamptz'
      columns: {id: int, at: long} | 5 | must be a timestamp | timestamptz
      unknown-fields: ad | 8 | not a known value | did you mean 'add'
      event-time: | 5 | event-time.column is missing | column: updated_at
      event-time: {column: at, follow-clock: yes} | 5 | not a known value | true, false
      event-time: {column: at, max-drift: 0s} | 5 | out of range | 1ms
      event-time: {column: at, idle-after: 0s} | 5 | out of range | 1ms
      upsert: {key: ID} | 6 | not a top-level column | did you mean 'id'
      upsert: {key: a.b} | 6 | not a top-level column | from:
      upsert: {key: [id, id]} | 6 | named twice | remove
      upsert: {key: price} | 6 | cannot be a key | exact type
      upsert: {key: tags} | 6 | cannot be a key | from:
      upsert: {key: _kafka_offset} | 6 | cannot be a key | your columns
      upsert: {key: id, order-by: tags} | 6 | has no order | from:
      upsert: {key: id, order_by: at} | 6 | unknown option | did you mean 'order-by'
      upsert: {key: id, delete-when: {field: op}} | 6 | equals is missing | equals: delete
      order-by: at | 8 | unknown option | under upsert
      column: at | 8 | unknown option | under event-time
      colour: red | 8 | unknown option | use one of: name, job
      late: {policy: hlod} | 8 | not a known value | did you mean 'hold'
      late: {topic: orders} | 8 | also a source topic | their own
      late: {topic: orders.dead} | 8 | also the dead-letter topic | their own
      late: {topic: a/b} | 8 | legal Kafka topic | 249
      dead-letters: {topic: orders} | 8 | also a source topic | their own
      dead-letters: {max-share: 5} | 8 | not a share | 5%
      dead-letters: {max-share: 101%} | 8 | not a share | 0 to 1
      dead-letters: {max-share: -0.1} | 8 | not a share | 0 to 1
      dead-letters: {max-share: NaN} | 8 | not a share | 0 to 1
      max-added-columns: 10001 | 8 | not a count | 0 to 10,000
      max-added-columns: -1 | 8 | not a count | 0 to 10,000
      table: {name: orders} | 7 | no namespace | shop.orders
      table: {name: a..b} | 7 | is empty | shop.orders
      table: {name: a.b/c} | 7 | path separator | shop.orders
      table: {name: a.b, format-version: 1} | 7 | not a known value | 2, 3
      table: {name: a.b, partition-by: dya(at)} | 7 | known transform | did you mean 'day'
      table: {name: a.b, partition-by: day(id)} | 7 | does not apply | identity, bucket, truncate
      table: {name: a.b, partition-by: bucket(id)} | 7 | needs a number | bucket(16
      table: {name: a.b, partition-by: bucket(0, id)} | 7 | needs a number | bucket(16
      table: {name: a.b, partition-by: [day(at), hour(at)]} | 7 | redundant | finer
      table: {name: a.b, partition-by: tags} | 7 | cannot partition | from:
      table: {name: a.b, sort-by: revison desc} | 7 | 'revison' | did you mean 'revision'
      table: {name: a.b, properties: {format-version: 2}} | 7 | may not | table.format-version
      table: {name: a.b, properties: {tidewater: {key: x}}} | 7 | may not | remove
      maintenance: {target-file-size: 512} | 8 | not a size | 512MB
      maintenance: {orphan-age: 59m} | 8 | still being written | 1h or more
      maintenance: {interval: 0s} | 8 | out of range | 1ms
      checkpoint-interval: 60 | 8 | not a duration | 20s
      checkpoint-interval: 1M | 8 | not a duration | 20s
      checkpoint-interval: 99999999999999999999d | 8 | out of range | 36500d
      catalog: {a.b: 1, a: {b: 2}} | 8 | given twice | keep one
      catalog: {a: [1]} | 8 | not a list | quotes
      flink: {execution.checkpointing.unaligned.enabled: true} | 8 | must be false | remove
      flink: {execution.checkpointing.mode: AT_LEAST_ONCE} | 8 | EXACTLY_ONCE | remove
      flink: {execution: {runtime-mode: batch}} | 8 | STREAMING | remove
      """)
  void oneMistakeGivesOneProblem(String block, int line, String cause, String suggestion) {
    assertOnly(problems(directory, with(block)), line, cause, suggestion);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      c: | has no value | string
      c: decimal | not a valid type | decimal(12,2)
      c: decimal(39,2) | not a valid type | 1 to 38
      c: decimal(2,3) | not a valid type | scale
      c: fixed[0] | not a valid type | fixed[16]
      c: list<int | not a valid type | list<string>
      c: int not null | not a valid type | remove
      c: map<list<int>,int> | keys are of a nested type | map<string,long>
      c: struct<a:int,A:int> | ignore case | rename
      c: {struct: {}} | no fields | street
      c: {tpye: int} | has no type | did you mean 'type'
      c: {type: int, form: a} | not an option | did you mean 'from'
      c: {type: lsit, element: int} | not a known type | did you mean 'list'
      c: {type: list, elemnt: int} | not an option | did you mean 'element'
      c: {type: map, key: int} | has no value | type: map
      c: {type: int, from: a..b} | empty field name | address.city
      c: {list: {type: int, from: a}} | top-level column | from: address.city
      c: {type: {type: int, from: a}} | top-level column | from: address.city
      ID: int | ignore case | rename
      id: long | given twice, first on line 5 | keep one
      _Kafka_Offset: long | Tidewater adds | from:
      _extra: string | unknown-fields: keep | from:
      _row_id: long | metadata columns | from:
      """)
  void oneBadColumnGivesOneProblem(String column, String cause, String suggestion) {
    String text = with("columns:\n  id: int\n  at: timestamp\n  " + column);

    assertOnly(problems(directory, text), 7, cause, suggestion);
  }

  @Test
  void findsMistakesThatSpanOptions() {
    assertOnly(
        problems(
            directory,
            with(
                "columns: {id: int, at: timestamp, c: list<timestamp_ns>}",
                "table: {name: a.b, format-version: 2}")),
        4,
        "format-version 3",
        "_ns");
    assertOnly(
        problems(
            directory,
            with(
                "columns: {id: int, _deleted_at: timestamp}", "event-time: {column: _deleted_at}")),
        5,
        "delete markers",
        "from:");
    assertOnly(
        problems(directory, with("columns: {id: int, at: timestamp, a.b: int, a: struct<b:int>}")),
        4,
        "path of a nested field",
        "rename");
    assertOnly(
        problems(
            directory,
            with(
                "table: {name: a.b, properties: {write.target-file-size-bytes: 1}}",
                "maintenance: {target-file-size: 1MB}")),
        8,
        "disagrees",
        "keep one");
  }

  @Test
  void anUnknownFormatIsTheOnlyComplaint() {
    assertOnly(
        problems(
            directory,
            with("source: {topics: a, format: debezium_json}", "columns:", "event-time:")),
        3,
        "not a known value",
        "did you mean 'debezium-json'");
  }

  @Test
  void printsEveryMistakeInLineOrder() {
    Path file =
        write(
            directory,
            """
        tabel:
          name: orders
        name: orders
        job: upsert
        source: {topics: orders}
        upsert: {key: [idd, amount]}
        columns: {id: int, amount: decimel(9,2), at: timestamptz}
        event-time: {column: "at\\u00a0"}
        """);

    assertThatThrownBy(() -> PipelineFile.read(file, Map.of()))
        .hasMessage(
            """
        FILE:1: unknown option 'tabel'
          did you mean 'table'?
        FILE:2: tabel.name: 'orders' has no namespace
          for example: name: shop.orders
        FILE:6: upsert.key: 'idd' is not a top-level column
          did you mean 'id'?
        FILE:7: columns.amount: 'decimel' is not a known type
          did you mean 'decimal'?
        FILE:8: event-time.column: 'at<U+00A0>' is not a top-level column
          did you mean 'at'?"""
                .replace("FILE", file.toString()));
  }
}
