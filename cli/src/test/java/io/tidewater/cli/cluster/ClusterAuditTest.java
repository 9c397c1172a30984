package io.tidewater.cli.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.jobs.cluster.ClusterMain;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

/** The jar's {@code audit}, compared with the command's. */
@ResourceLock(Resources.SYSTEM_OUT)
@Tag("slow")
class ClusterAuditTest {
  private static final String EVENT =
      "{\"id\": \"%s\", \"revision\": 1, \"at\": \"2021-03-02T10:00:00Z\"}";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  private record Result(String out, @Nullable Throwable failure) {}

  @Test
  void printsTheCommandsReportAndFailsOnAFault() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      pipeline.with("catalog", Json.text(pipeline.catalogProperties()));
      assertThat(audit(pipeline).failure()).hasMessageContaining("does not exist yet");
      pipeline.send(0, EVENT.formatted("zoë"), EVENT.formatted("ørjan"));
      pipeline.catchUp("--no-maintain");

      assertThat(audit(pipeline))
          .isEqualTo(new Result(pipeline.command("audit").exits(0).out(), null));

      pipeline.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
      Result text = audit(pipeline, "--limit", 1);
      assertThat(text.out())
          .contains("2 missing", "zoë", "and 1 more")
          .isEqualTo(pipeline.command("audit", "--limit", 1).exits(1).out());
      assertThat(text.failure())
          .hasMessageStartingWith("The table differs from Kafka.")
          .hasMessageNotContaining("zoë");
      Result json = audit(pipeline, "--json");
      assertThat(json.out()).isEqualTo(pipeline.command("audit", "--json").exits(1).out());
      assertThat(json.failure()).isNotNull();

      assertThat(audit(pipeline, "--limit", -1).failure()).hasMessageContaining("0 or more");
      pipeline.with("upsert", "{key: revision, order-by: at}");
      assertThat(audit(pipeline).failure()).hasMessageContaining("does not fit");
      assertThat(submit(pipeline, "erase", "--column", "id", "--value", "zoë").failure())
          .hasMessageContaining("does not fit");
    }
  }

  private static Result audit(TestPipeline pipeline, Object... options) {
    return submit(pipeline, "audit", options);
  }

  /** In a process whose locale is not UTF-8. */
  private static Result submit(TestPipeline pipeline, String job, Object... options) {
    String[] arguments =
        Stream.of(pipeline.arguments(job, options)).map(String::valueOf).toArray(String[]::new);
    var printed = new ByteArrayOutputStream();
    PrintStream before = System.out;
    System.setOut(new PrintStream(printed, true, US_ASCII));
    try {
      Throwable failure = catchThrowable(() -> ClusterMain.main(arguments));
      return new Result(printed.toString(UTF_8), failure);
    } finally {
      System.setOut(before);
    }
  }
}
