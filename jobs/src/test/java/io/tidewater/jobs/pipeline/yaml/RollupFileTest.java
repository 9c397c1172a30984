package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.read;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.rollupWith;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RollupKind;
import io.tidewater.operators.rollup.Aggregate;
import io.tidewater.operators.rollup.Aggregate.Kind;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.Windows;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RollupFileTest {
  @TempDir Path directory;

  @Test
  void fillsInTheDefaults() {
    Pipeline pipeline = read(directory, rollupWith()).pipeline();

    assertThat(pipeline.target().kind().word()).isEqualTo("rollup");
    assertThat(pipeline.target().kind())
        .isEqualTo(
            new RollupKind(
                new Rollup(
                    pipeline.target().rows().rowColumns(),
                    "at",
                    Windows.tumbling(Duration.ofHours(1)),
                    List.of("id"),
                    List.of(new Aggregate("n", Kind.COUNT, null)),
                    Duration.ZERO,
                    List.of()),
                "shop.orders_events"));
    assertThat(pipeline.late())
        .isEqualTo(new Pipeline.Late(Pipeline.Late.Policy.HOLD, "orders.repair", true));
    assertThat(pipeline.eventTime().maxDrift()).isEqualTo(Duration.ofHours(1));
    assertThat(pipeline.target().rows().key()).isEmpty();
    assertThat(pipeline.target().rows().orderBy()).isEmpty();
    assertThat(pipeline.target().rows().deletes()).isNull();
  }

  @Test
  void readsEveryOption() {
    Pipeline pipeline =
        read(
                directory,
                rollupWith(
                    """
        rollup:
          window: {sliding: 7d, every: 24h}
          zone: Europe/Oslo
          group-by: [_kafka_topic]
          aggregates: {a: COUNT(*), b: count(tags), c: Count(DISTINCT id), price: avg( price )}
          allowed-lateness: 5m
          dedupe-by: id
          events-table: raw.orders"""))
            .pipeline();

    assertThat(pipeline.target().kind())
        .isEqualTo(
            new RollupKind(
                new Rollup(
                    pipeline.target().rows().rowColumns(),
                    "at",
                    new Windows.Fixed(
                        Duration.ofDays(7), Duration.ofDays(1), ZoneId.of("Europe/Oslo")),
                    List.of("_kafka_topic"),
                    List.of(
                        new Aggregate("a", Kind.COUNT, null),
                        new Aggregate("b", Kind.COUNT, "tags"),
                        new Aggregate("c", Kind.COUNT_DISTINCT, "id"),
                        new Aggregate("price", Kind.AVG, "price")),
                    Duration.ofMinutes(5),
                    List.of("id")),
                "raw.orders"));
  }

  @Test
  void sessionsTakeUtcAndIgnoreAllowedLateness() {
    PipelineFile file =
        read(
            directory,
            rollupWith(
                "rollup: {window: {session: 1m, zone: Etc/UTC}, allowed-lateness: 1m, aggregates: {n: count()}}"));

    Rollup spec = ((RollupKind) file.pipeline().target().kind()).spec();
    assertThat(spec.windows()).isEqualTo(new Windows.Sessions(Duration.ofMinutes(1)));
    assertThat(spec.allowedLateness()).isZero();
    assertThat(file.pipeline().eventTime().maxDrift()).isEqualTo(Duration.ofMinutes(10));
    assertOnly(file.advice(), 8, "no effect", "out-of-orderness");
  }

  @ParameterizedTest(name = "{0} gives {1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      group-by: id | window is missing | tumbling
      window: 1h | must be a map | tumbling
      window: {tumbling: 1h, session: 1h} | exactly one | sliding
      window: {tumbling: 0s} | out of range | 1ms
      window: {tumbling: 1h, every: 5m} | only for sliding | every
      window: {sliding: 1h} | every is missing | 5m
      window: {sliding: 1h, every: 2h} | longer than the window | no longer
      window: {sliding: 1d, every: 1s} | more than 10000 | longer
      window: {tumbling: 1h, zone: Europe/Oslo} | whole days | 1d
      window: {session: 1d, zone: Europe/Oslo} | sessions | remove
      window: {tumbling: 1d, zone: Europe/Olso} | time zone | did you mean 'Europe/Oslo'
      window: {tumbling: 1d, zone: UTC}, zone: UTC | also given | keep one
      window: {tumbling: 1d}, group-by: tags | cannot be a group | from:
      window: {tumbling: 1d}, group-by: [id, id] | named twice | remove
      window: {tumbling: 1d}, dedupe-by: tags | cannot be a key | from:
      window: {tumbling: 1d}, events-table: events | no namespace | events-table
      window: {tumbling: 1d}, events-table: shop.Orders | own table | their own
      window: {tumbling: 1d}, events-table: shop.orders_tombstones | tombstones | their own
      """)
  void oneBadOptionGivesOneProblem(String options, String cause, String suggestion) {
    String text = rollupWith("rollup: {aggregates: {n: count()}, " + options + "}");

    assertOnly(problems(directory, text), 8, cause, suggestion);
  }

  @ParameterizedTest(name = "{0} gives {1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      `` | is empty | count()
      n: count | not a call | count()
      n: summ(price) | known function | did you mean 'sum'
      n: sum(*) | needs a column | sum(amount)
      n: sum(prize) | top-level column | did you mean 'price'
      n: sum(id) | which sum does not take | decimal
      n: max(tags) | which max does not take | from:
      n: sum(distinct price) | only count | remove
      ID: count() | the group 'id' | rename the aggregate
      n: count(), N: count() | the aggregate 'n' | rename the aggregate
      Window_End: count() | Tidewater adds | rename the aggregate
      _events: count() | Tidewater adds | rename the aggregate
      _file: count() | metadata columns | rename the aggregate
      """)
  void oneBadAggregateGivesOneProblem(String aggregates, String cause, String suggestion) {
    String text =
        rollupWith(
            "rollup: {window: {tumbling: 1h}, group-by: id, aggregates: {" + aggregates + "}}");

    assertOnly(problems(directory, text), 8, cause, suggestion);
  }

  @ParameterizedTest(name = "{0} gives {1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      late: {policy: apply} | 9 | cannot be apply | hold
      dead-letters: {topic: orders.repair} | 1 | defaults to <name>.repair | their own
      table: {name: a.b, partition-by: day(at)} | 7 | rollup's table | window_start
      table: {name: a.b, sort-by: _kafka_offset} | 7 | rollup's table | window_start
      columns: {id: timestamp_ns, at: long} | 5 | must be a timestamp | timestamptz
      """)
  void findsMistakesOutsideTheBlock(String block, int line, String cause, String suggestion) {
    assertOnly(problems(directory, rollupWith(block)), line, cause, suggestion);
  }

  @ParameterizedTest
  @CsvSource({"_deleted_at, delete markers", "Window_Start, Tidewater adds"})
  void refusesGroupsWithTakenNames(String name, String cause) {
    String text =
        rollupWith(
            "columns: {at: timestamp, " + name + ": int}",
            "rollup: {window: {tumbling: 1h}, aggregates: {n: count()}, group-by: " + name + "}");

    assertOnly(problems(directory, text), 8, cause, "from:");
  }
}
