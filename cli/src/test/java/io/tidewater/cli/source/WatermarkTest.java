package io.tidewater.cli.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.BackgroundCommand;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The watermark that {@code status} shows. */
@Tag("slow")
class WatermarkTest extends SourceCase {

  @Test
  void followsTheSlowestPartitionThatHasEventsAndNeverGoesBack() {
    createPipeline(3);
    pipeline.with("event-time", "{column: at, out-of-orderness: 1m}");
    pipeline.send(0, eventAt(30), eventAt(5));
    pipeline.send(1, eventAt(10), eventAt(9));
    pipeline.catchUp("--parallelism", 4);
    assertThat(watermark()).isEqualTo(minute(9));

    // Partition 0 is remembered to be further on, though another reader has it now.
    pipeline.send(1, eventAt(20));
    pipeline.catchUp();
    assertThat(watermark()).isEqualTo(minute(19));

    long lateBefore = pipeline.count("late");
    pipeline.send(0, eventAt(1));
    pipeline.send(1, eventAt(2));
    pipeline.send(2, eventAt(3));
    pipeline.catchUp("--from-table", "--parallelism", 3);
    assertThat(watermark()).isEqualTo(minute(19));
    assertThat(pipeline.count("accepted")).isEqualTo(8);
    assertThat(pipeline.count("late") - lateBefore).as("late just after a restart").isEqualTo(3);
  }

  @Test
  void aPartitionOfDeadLettersHoldsNothingBackInLaterRunsEither() {
    createPipeline(2);
    pipeline.with("event-time", "{column: at, out-of-orderness: 1m}");
    pipeline.send(0, eventAt(10));
    pipeline.send(1, "bad");
    pipeline.catchUp();
    assertThat(watermark()).isEqualTo(minute(9));

    pipeline.send(0, eventAt(20));
    pipeline.catchUp();

    assertThat(watermark()).isEqualTo(minute(19));
  }

  @Test
  void aQuietPartitionLetsGoAndItsOldEventsAreLate() {
    createPipeline(2);
    pipeline.with("event-time", "{column: at, out-of-orderness: 1m, idle-after: 500ms}");
    pipeline.send(0, eventAt(10));
    try (BackgroundCommand run = pipeline.start("--parallelism", 3)) {
      pipeline.awaitRead(run, 1);
      pipeline.send(1, eventAt(30));
      run.awaitThat("time moved on", () -> minute(29).equals(watermark()));

      pipeline.send(0, eventAt(28), eventAt(29));
      pipeline.awaitRead(run, 4);
      run.stop().exits(0);
    }

    assertThat(watermark()).isEqualTo(minute(29));
    assertThat(pipeline.count("late")).as("an event at the watermark is on time").isEqualTo(1);
    assertThat(orders()).hasSize(4);
  }

  private static String eventAt(int minute) {
    return order("at-" + minute, 1, minute(minute));
  }

  private @Nullable Instant watermark() {
    JsonNode watermark = pipeline.status().required("watermark");
    return watermark.isNull() ? null : Instant.parse(watermark.asText());
  }
}
