package io.tidewater.jobs.pipeline.many;

import static io.tidewater.jobs.pipeline.many.TableSetTexts.ingest;
import static io.tidewater.jobs.pipeline.many.TableSetTexts.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.InferredShape;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.PipelineText;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.jobs.pipeline.yaml.connections.HashSecret;
import io.tidewater.jobs.pipeline.yaml.connections.ReferredConnections;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableSetFileTest {
  private static final String MIRROR =
      """
      name: shop
      job: upsert
      source: {topic-pattern: 'shop\\.public\\.(.+)', format: debezium-json}
      table: {name: 'mirror.{1}'}
      """;

  @Test
  void aTableIsThePipelineThatItsOwnFileWouldBe(@TempDir Path directory) {
    TableSet set =
        read(
            """
        name: p
        job: upsert
        source: {topics: [a, b], brokers: "k:1", start: {offsets: {a: {0: 5}, b: {0: 7}}}}
        columns: {other: long, at: timestamptz}
        event-time: {column: at, idle-after: 5m}
        upsert: {key: [other]}
        late: {topic: late, policy: apply}
        privacy: {drop: [ssn]}
        table: {properties: {x: 1, y: 1}, sort-by: [other]}
        checkpoint-interval: 5s
        tables:
          - {topics: a, table: {name: n.a}}
          - topics: [b]
            job: rollup
            columns: {id: string, at: timestamptz}
            event-time: {max-future: 2h}
            rollup: {window: {tumbling: 1h}, aggregates: {n: count()}}
            privacy: {drop: [card]}
            table: {name: n.b, properties: {y: 2}, sort-by: []}
        """);
    PipelineFile alone =
        PipelineTexts.read(
            directory,
            """
        name: p
        job: rollup
        source: {topics: [b], brokers: "k:1", start: {offsets: {b: {0: 7}}}}
        columns: {id: string, at: timestamptz}
        event-time: {column: at, idle-after: 5m, max-future: 2h}
        rollup: {window: {tumbling: 1h}, aggregates: {n: count()}}
        late: {topic: late}
        privacy: {drop: [ssn, card]}
        table: {name: n.b, properties: {x: 1, y: 2}}
        checkpoint-interval: 5s
        """);

    Pipeline table = set.fileOf(set.fixedRoutes().get(1)).pipeline();
    assertThat(table)
        .usingRecursiveComparison()
        .isEqualTo(alone.pipeline().among(Objects.requireNonNull(table.siblings())));
    assertThat(set.fileOf(set.fixedRoutes().get(0)).pipeline().target().rows().key())
        .containsExactly("other");
    assertThat(
            List.of(
                set.common().hasDerivedTable(), set.hasAggregatedTable(), set.usesRepairTopic()))
        .containsOnly(true);
  }

  @Test
  void aMirrorKeepsItsConnectionsAndIsNeverAnUpsertWithoutAKey() {
    TableSet set = read(MIRROR).withBrokers("k:1").withCatalog(Map.of("type", "rest"));
    PipelineFile file =
        set.fileOf(set.routesIn(Set.of("shop.public.orders"), List.of()).routes().get(0));
    List<Column> columns = List.of(Column.of("id", ColumnType.Simple.LONG));

    assertThat(file.withColumns(columns).pipeline().target().awaitsColumns()).isTrue();
    Pipeline pipeline = file.with(new InferredShape(columns, List.of("id"))).pipeline();
    assertThat(pipeline.target().rows().key()).containsExactly("id");
    assertThat(pipeline.target().table().name()).isEqualTo("mirror.orders");
    assertThat(pipeline.brokers()).isEqualTo("k:1");
    assertThat(pipeline.catalog()).containsEntry("type", "rest");
    assertThat(
            List.of(
                set.common().hasDerivedTable(), set.hasAggregatedTable(), set.usesRepairTopic()))
        .containsOnly(false);
  }

  @Test
  void forAClusterItHoldsNoSecretAndNeedsNoOtherVariable() throws Exception {
    String text =
        """
        # hunter0
        name: p
        job: ingest
        source:
          topics: [a]
          format: avro
          properties: {ssl.key.password: "${KAFKA}"}
          schema-registry: {url: "https://registry", username: me, password: "${REGISTRY}"}
        event-time: {column: _kafka_timestamp}
        catalog: {type: rest, uri: "https://catalog", token: "${TOKEN}"}
        tables:
          - {privacy: {tokenize: [email]}, table: {name: "${SPACE}.{topic}"}, when: {field: x, equals: y}}
        """;
    var environment =
        Map.of(
            "KAFKA",
            "hunter1",
            "REGISTRY",
            "hunter2",
            "TOKEN",
            "hunter3",
            "TIDEWATER_SECRET",
            "hunter4",
            "UNUSED",
            "hunter5",
            "SPACE",
            "lake");
    byte[] bytes =
        InstantiationUtil.serializeObject(
            PipelineDefinition.of(
                new PipelineText("p.yaml", text, environment, Destination.CLUSTER)));

    assertThat(new String(bytes, StandardCharsets.ISO_8859_1)).doesNotContain("hunter");
    TableSet set = InstantiationUtil.deserializeObject(bytes, getClass().getClassLoader());
    Pipeline pipeline = set.fileOf(set.routesIn(Set.of(), List.of()).routes().get(0)).pipeline();
    assertThat(pipeline.target().table().name()).isEqualTo("lake.a");
    assertThat(pipeline.source().registry()).isEqualTo(RegistryAccess.at("https://registry"));
    assertThat(((ReferredConnections) pipeline.connections()).tokenCheck())
        .isEqualTo(HashSecret.checkOf("hunter4"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      topics: [a] | tables: [] | 6 | tables is empty
      topics: [a] | tables:~- x | 7 | must be a map
      topics: [a] | tables:~- {table: {name: n.a}}~- {topics: [a]} | 8 | table.name is missing
      topics: [a] | tables:~- {table: {name: n.a}, catalog: {type: rest}} | 7 | catalog belongs to the whole pipeline
      topics: [a] | tables:~- {table: {name: n.a}, late: {topic: x}} | 7 | late.topic belongs to the whole
      topics: [a] | tables:~- {table: {name: n.a}, topics: [b]} | 7 | the source does not read
      topics: [a] | tables:~- {table: {name: n.a}, topics: []} | 7 | topics is empty
      topics: [a] | tables:~- {table: {name: n.a}, upsert: {key: id}} | 7 | block of another job
      topics: [a] | tables:~- {table: {name: n.a}}~- {table: {name: n.b}, columns: {id: string}} | 4 | for the entry on line 8
      topics: [a] | colour: red~tables:~- {table: {name: n.a}}~- {table: {name: n.b}} | 6 | unknown option
      topics: [a], format: jsn | tables:~- {table: {name: n.a}}~- {table: {name: n.b}} | 5 | not a known value
      topics: [a] | tables:~- {table: {name: n.a}}~- {table: {name: N.A}} | 8 | already taken
      topic-pattern: a | tables:~- {table: {name: n.a}}~- {table: {name: n.a_erasures}} | 8 | already taken
      topics: [a] | tables:~- {job: history, history: {key: id}, table: {name: n.a}}~- {table: {name: n.a_changes}} | 8 | already taken
      topic-pattern: a | tables:~- {table: {name: 'n.{topic}'}}~- {table: {name: 'n.{topic}'}} | 8 | same table.name
      topics: [a-b, a.b] | table: {name: 'n.{topic}'} | 1 | already taken
      topics: [a] | max-tables: 1~tables:~- {table: {name: n.a}}~- {table: {name: n.b}} | 6 | less than the number
      topics: [a] | max-tables: 1~table: {name: n.a} | 6 | only for a file with many
      topics: [a] | table: {name: 'n.{1}'} | 6 | uses a group
      topics: [a] | table: {name: 'n.{feild:x}'} | 6 | unknown placeholder
      topics: [a] | table: {name: '{field:x}.t'} | 6 | choose the namespace
      topics: [a] | table: {name: '{field:x.y}'} | 6 | has no namespace
      topics: [a] | table: {name: 'n.{field:x}_{field:y}'} | 6 | more than one field
      topics: [a] | table: {name: 'n.{field:x.y}'}~privacy: {drop: [x]} | 6 | private field
      topics: [a] | table: {name: 'n.{field:id}'}~privacy: {tokenize: [id]} | 6 | private field
      topics: [a], format: debezium-json | table: {name: 'n.{field:after.x}'} | 6 | may differ between
      topics: [a], start: latest | table: {name: 'n.{field:x}'} | 5 | write an instant
      topics: [a, b], start: {offsets: {a: {0: 1}}} | table: {name: 'n.{topic}'} | 5 | lacks topic b
      topic-pattern: a, start: {offsets: {a: {0: 1}}} | table: {name: n.a} | 5 | yet to match
      topic-pattern: '(' | table: {name: 'n.{1}'} | 5 | not a regular expression
      topic-pattern: a, topics: [a] | table: {name: n.a} | 5 | cannot stand beside
      topics: [a] | tables:~- {job: rollup, rollup: {window: {tumbling: 1h}, aggregates: {n: count()}}, table: {name: 'n.{topic}'}} | 7 | needs a fixed name
      topics: [a] | tables:~- {job: history, history: {key: id, changes-table: n.c}, table: {name: 'n.{topic}'}} | 7 | same placeholders
      """)
  void reportsAMistakeOnceWithItsLine(String source, String rest, int line, String words) {
    assertThatThrownBy(() -> read(ingest(source, rest.replace('~', '\n'))))
        .isInstanceOfSatisfying(
            InvalidPipelineException.class,
            thrown ->
                assertThat(thrown.problems())
                    .singleElement()
                    .asString()
                    .startsWith("p.yaml:" + line + ":")
                    .contains(words));
  }

  @Test
  void isNotTakenForAFileWithOneTable(@TempDir Path directory) {
    assertThatThrownBy(() -> PipelineTexts.read(directory, MIRROR))
        .hasMessageContaining("a file with many tables");
    assertThat(
            PipelineDefinition.read(PipelineTexts.write(directory, PipelineTexts.with()), Map.of()))
        .isInstanceOf(PipelineDefinition.OneTable.class);
  }

  @Test
  void theManualsExamplesAreValid() throws IOException {
    assertThat(
            Pattern.compile("(?s)```yaml\n(.*?)```")
                .matcher(Files.readString(Path.of("..", "docs", "many-tables.md")))
                .results())
        .isNotEmpty()
        .allSatisfy(example -> read(example.group(1)));
  }
}
