package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.read;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.GivenConnections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.ProtobufSettings;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.pipeline.UpsertKind;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RowShape;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PipelineFileTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"0,0", "0.05,0.05", ".5,0.5", "1,1", "5%,0.05", "0.1 %,0.001", "100%,1"})
  void readsShares(String text, double share) {
    assertThat(
            read(directory, with("dead-letters: {max-share: " + text + "}"))
                .pipeline()
                .maxDeadShare())
        .isEqualTo(share);
  }

  @Test
  void fillsInTheDefaults() {
    Pipeline pipeline = pipeline();

    assertThat(pipeline)
        .isEqualTo(
            new Pipeline(
                "orders",
                new Pipeline.Source(
                    List.of("orders"),
                    "",
                    new Pipeline.Start(Pipeline.Start.Kind.EARLIEST, null),
                    Map.of(),
                    Pipeline.Format.JSON,
                    null,
                    ProtobufSettings.NONE),
                new Target(
                    new UpsertKind(UpsertKind.Updates.UNSTATED),
                    new Pipeline.Table("shop.orders", List.of(), List.of(), null, Map.of()),
                    new RowShape(
                        pipeline.target().rows().columns(),
                        RowShape.UnknownFields.KEEP,
                        "at",
                        List.of("id"),
                        List.of("at"),
                        Set.of(),
                        new RowShape.Deletes(RowShape.KeyFormat.STRING, null)),
                    new Pipeline.Evolution(Pipeline.ColumnOrigin.FILE, 200),
                    null,
                    null,
                    List.of()),
                new Pipeline.EventTime(
                    Duration.ofSeconds(20),
                    Duration.ofMinutes(1),
                    Duration.ofHours(1),
                    false,
                    null),
                new Pipeline.Late(Pipeline.Late.Policy.APPLY, "orders.repair", false),
                "orders.dead",
                0.5,
                new GivenConnections(Map.of(), Map.of(), null, ""),
                Duration.ofMinutes(1),
                Map.of(),
                new Pipeline.Maintenance(Duration.ofMinutes(1), Duration.ofDays(3))));
  }

  @Test
  void readsEveryOption() {
    Pipeline pipeline =
        read(
                directory,
                """
        name: orders
        job: upsert
        source:
          topics: [a, b]
          format: json
          brokers: [one:1, "two:2, three:3"]
          start: 2026-03-02T10:00:00+01:00
          key-format: json
          schema-registry: {}
          properties: {sasl: {mechanism: PLAIN}, isolation.level: read_committed}
        columns:
          id: string
          city: {type: string, from: address.city}
          version: {type: long, from: [meta, app.version]}
          at: timestamp
        unknown-fields: reject
        event-time: {column: at, out-of-orderness: 0s, idle-after: 1.5h, max-future: 2d, follow-clock: true, max-drift: 3m}
        upsert:
          key: id
          order-by: [version, _kafka_timestamp]
          delete-when: {field: meta.gone, equals: true}
          tombstone-retention: 7d
        late: {policy: apply, topic: slow}
        dead-letters: {topic: bad}
        table:
          name: a.b.c
          partition-by: [Days(at), bucket(16, id), "truncate(city, 2)", _kafka_topic]
          sort-by: [city DESC, id]
          format-version: 2
          properties: {owner: 007}
        catalog: {s3: {path-style-access: true}, token: ""}
        maintenance: {keep-snapshots: 5d, target-file-size: 512MB, orphan-age: 1h, max-metadata-size: 1MB}
        checkpoint-interval: 500ms
        flink: {execution.checkpointing.mode: exactly_once}
        """)
            .pipeline();

    assertThat(pipeline)
        .isEqualTo(
            new Pipeline(
                "orders",
                new Pipeline.Source(
                    List.of("a", "b"),
                    "one:1,two:2,three:3",
                    new Pipeline.Start(
                        Pipeline.Start.Kind.AT, Instant.parse("2026-03-02T09:00:00Z")),
                    Map.of("sasl.mechanism", "PLAIN", "isolation.level", "read_committed"),
                    Pipeline.Format.JSON,
                    null,
                    ProtobufSettings.NONE),
                new Target(
                    new UpsertKind(UpsertKind.Updates.UNSTATED),
                    new Pipeline.Table(
                        "a.b.c",
                        List.of(
                            new Pipeline.PartitionField("at", "day"),
                            new Pipeline.PartitionField("id", "bucket[16]"),
                            new Pipeline.PartitionField("city", "truncate[2]"),
                            new Pipeline.PartitionField("_kafka_topic", "identity")),
                        List.of(
                            new Pipeline.SortField("city", true),
                            new Pipeline.SortField("id", false)),
                        2,
                        Map.of(
                            "owner",
                            "007",
                            "history.expire.max-snapshot-age-ms",
                            "432000000",
                            "tidewater.max-metadata-bytes",
                            "1048576",
                            "write.target-file-size-bytes",
                            "536870912")),
                    new RowShape(
                        List.of(
                            Column.of("id", Simple.STRING),
                            new Column("city", Simple.STRING, List.of("address", "city")),
                            new Column("version", Simple.LONG, List.of("meta", "app.version")),
                            Column.of("at", Simple.TIMESTAMP)),
                        RowShape.UnknownFields.REJECT,
                        "at",
                        List.of("id"),
                        List.of("version", "_kafka_timestamp"),
                        Set.of(),
                        new RowShape.Deletes(
                            RowShape.KeyFormat.JSON,
                            new RowShape.DeleteWhen(List.of("meta", "gone"), "true"))),
                    new Pipeline.Evolution(Pipeline.ColumnOrigin.FILE, 200),
                    Duration.ofDays(7),
                    null,
                    List.of()),
                new Pipeline.EventTime(
                    Duration.ZERO,
                    Duration.ofMinutes(90),
                    Duration.ofDays(2),
                    true,
                    Duration.ofMinutes(3)),
                new Pipeline.Late(Pipeline.Late.Policy.APPLY, "slow", true),
                "bad",
                0.5,
                new GivenConnections(
                    Map.of("s3.path-style-access", "true", "token", ""),
                    pipeline.source().properties(),
                    pipeline.source().registry(),
                    ""),
                Duration.ofMillis(500),
                Map.of("execution.checkpointing.mode", "exactly_once"),
                new Pipeline.Maintenance(Duration.ofSeconds(5), Duration.ofHours(1))));
  }

  @Test
  void holdingUsesTheDefaultRepairTopic() {
    assertThat(pipeline("late: {policy: hold}").late())
        .isEqualTo(new Pipeline.Late(Pipeline.Late.Policy.HOLD, "orders.repair", true));
  }

  @Test
  void anIngestHasAKeyOnlyIfItDeduplicates() {
    RowShape appended = pipeline("job: ingest", "upsert:").target().rows();
    RowShape deduplicated =
        pipeline("job: ingest", "upsert:", "ingest: {dedupe-by: id}").target().rows();

    assertThat(appended.key()).isEmpty();
    assertThat(appended.orderBy()).isEmpty();
    assertThat(appended.deletes()).isNull();
    assertThat(deduplicated.key()).containsExactly("id");
    assertThat(deduplicated.orderBy()).containsExactly("at");
    assertThat(deduplicated.deletes()).isNull();
  }

  @Test
  void aCompositeKeyRefusesStringKeysOnlyIfNullValuesDelete() {
    String stringKeys = "source: {topics: orders, key-format: string}";
    String logOrder = "upsert: {key: [id, revision], order-by: _kafka_offset}";

    assertThat(pipeline(logOrder).target().rows().deletes().keyFormat())
        .isEqualTo(RowShape.KeyFormat.JSON);
    assertThat(
            pipeline(stringKeys, "upsert: {key: [id, revision]}")
                .target()
                .rows()
                .deletes()
                .keyFormat())
        .isEqualTo(RowShape.KeyFormat.STRING);
    assertOnly(problems(directory, with(stringKeys, logOrder)), 3, "several key columns", "json");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'struct<a: list<decimal(12, 2)>, b: map<string,fixed[16]>>'",
        "STRUCT<a:LIST<DECIMAL(12,2)>,b map<string, fixed[16]>>",
        "{struct: {a: {list: decimal(12,2)}, b: {map: {key: string, value: 'fixed[16]'}}}}",
        "{type: {struct: {a: list<decimal(12, 2)>, b: 'map<string,fixed[16]>'}}}",
        "{type: struct, fields: {a: {type: list, element: decimal(12,2)}, b: {type: map, key: string, value: 'fixed[16]'}}}"
      })
  void everySpellingOfATypeIsTheSameType(String type) {
    Pipeline pipeline = pipeline("columns:\n  id: int\n  at: timestamp_ns\n  nested: " + type);

    assertThat(pipeline.target().rows().columns().get(2).type())
        .isEqualTo(
            new ColumnType.Struct(
                List.of(
                    new ColumnType.Field("a", new ColumnType.ListOf(new ColumnType.Decimal(12, 2))),
                    new ColumnType.Field(
                        "b", new ColumnType.MapOf(Simple.STRING, new ColumnType.Fixed(16))))));
  }

  @Test
  void mendsTypesThatYamlCutsAtTheirCommas() {
    Pipeline pipeline =
        pipeline(
            "columns: {id: decimal(9,2), b: decimal(5,2), c: map<string,map<int,int>>, at: timestamp}");

    assertThat(pipeline.target().rows().columns())
        .extracting(Column::type)
        .containsExactly(
            new ColumnType.Decimal(9, 2),
            new ColumnType.Decimal(5, 2),
            new ColumnType.MapOf(Simple.STRING, new ColumnType.MapOf(Simple.INT, Simple.INT)),
            Simple.TIMESTAMP);
  }

  @Test
  void allowsUnderscoreNamesThatDoNotClash() {
    Pipeline pipeline =
        pipeline(
            "columns: {_id: int, _extra: int, _deleted_at: date}",
            "unknown-fields: ignore",
            "event-time: {column: _kafka_timestamp}",
            "upsert: {key: _id}");

    assertThat(pipeline.target().rows().columns())
        .extracting(Column::name)
        .containsExactly("_id", "_extra", "_deleted_at");
  }

  @Test
  void advisesOnBucketsAndOffsets() {
    String bucketed = "table: {name: a.b, partition-by: 'bucket(4, id)'}";

    assertThat(read(directory, with(bucketed)).advice()).isEmpty();
    assertThat(read(directory, with("job: ingest", "upsert:")).advice()).isEmpty();
    assertOnly(
        read(directory, with("table: {name: a.b, partition-by: 'bucket(4, at)'}")).advice(),
        7,
        "reads every key",
        "bucket(");
    assertOnly(
        read(directory, with(bucketed, "upsert: {key: id, order-by: _kafka_offset}")).advice(),
        6,
        "within one partition",
        "");
  }

  private Pipeline pipeline(String... blocks) {
    return read(directory, with(blocks)).pipeline();
  }
}
