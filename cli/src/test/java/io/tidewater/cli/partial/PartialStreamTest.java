package io.tidewater.cli.partial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.erase.Erasing;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShapeBuilder;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.TableStream;
import io.tidewater.streams.TableStreamBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Partial updates in a job that is built with the library. */
@Tag("slow")
class PartialStreamTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void aStreamMergesItsRecordsAndOneOfWholeRowsIsRefused() throws Exception {
    try (TestPipeline pipeline = new TestPipeline(BROKER, directory, 1)) {
      pipeline.send(
          0,
          Erasing.event("a", 3, "status", "paid", "note", "n"),
          Erasing.event("a", 1, "amount", 10, "status", "new"));
      Function<RowShapeBuilder, TableStreamBuilder> stream =
          shape ->
              TableStream.builder(
                      new KafkaAccess(BROKER.address(), Map.of()),
                      List.of(pipeline.name()),
                      shape.build())
                  .drop("note");
      String table = TestPipeline.TABLE.toString();
      JobClient job = start(stream.apply(shape().partial()), pipeline);
      try {
        await().atMost(Duration.ofMinutes(1)).until(() -> hasReadBoth(pipeline));
      } finally {
        job.cancel().get();
      }

      assertThat(pipeline.cells("id revision amount status")).containsExactly("a 3 10 paid");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> stream.apply(shape()).into(pipeline.catalogProperties(), table))
          .withMessageContaining("it takes partial updates");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> stream.apply(shape().partial()).map("twice", Simple.LONG, row -> 2L))
          .withMessageContaining("not the merged row");
    }
  }

  private static RowShapeBuilder shape() {
    return RowShape.builder()
        .column("id", Simple.STRING)
        .column("note", Simple.STRING)
        .column("revision", Simple.LONG)
        .column("amount", Simple.LONG)
        .column("status", Simple.STRING)
        .key("id")
        .orderBy("revision");
  }

  @Test
  void aStreamOfWholeRowsStopsBeforeOneTopicNullsTheOthersColumn() throws Exception {
    try (TestPipeline orders = new TestPipeline(BROKER, directory, 1);
        TestPipeline payments =
            new TestPipeline(BROKER, Files.createDirectory(directory.resolve("payments")), 1)) {
      orders.send(0, Erasing.event("a", 1, "amount", 10, "note", "n"));
      payments.send(0, Erasing.event("a", 2, "status", "paid"));
      TableStreamBuilder stream =
          TableStream.builder(
                  new KafkaAccess(BROKER.address(), Map.of()),
                  List.of(orders.name(), payments.name()),
                  shape().build())
              .map(
                  "twice",
                  Simple.LONG,
                  row -> row.isNull("amount") ? null : 2 * row.getLong("amount"))
              .drop("note");

      JobClient stopping = start(stream, orders);
      try {
        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> stopping.getJobExecutionResult().isDone() || hasReadBoth(orders));
        assertThat(orders.cells("id revision amount")).doesNotContain("a 2 null");
        assertThatThrownBy(() -> stopping.getJobExecutionResult().get())
            .hasStackTraceContaining("lack amount, twice, which")
            .hasStackTraceContaining("replaceWholeRows()");
      } finally {
        if (!stopping.getJobExecutionResult().isDone()) {
          stopping.cancel().get();
        }
      }

      JobClient replacing = start(stream.replaceWholeRows(), orders);
      try {
        await().atMost(Duration.ofMinutes(1)).until(() -> hasReadBoth(orders));
      } finally {
        replacing.cancel().get();
      }
      assertThat(orders.cells("id revision amount")).containsExactly("a 2 null");
    }
  }

  private static JobClient start(TableStreamBuilder stream, TestPipeline into) throws Exception {
    var flink = StreamExecutionEnvironment.createLocalEnvironment(1).enableCheckpointing(200);
    stream.into(into.catalogProperties(), TestPipeline.TABLE.toString()).addTo(flink);
    return flink.executeAsync();
  }

  private static boolean hasReadBoth(TestPipeline pipeline) {
    return Long.valueOf(2)
        .equals(TableProgress.of(pipeline.table(), TableProgress.LIVE).counts().get("read"));
  }
}
