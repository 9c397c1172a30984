package io.tidewater.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.terminal.Terminal;
import io.tidewater.operators.source.TopicSource;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ProgressLinesTest {
  @AutoClose final Gauges gauges = Gauges.attachTo(new Configuration());
  private final ProgressLines lines =
      new ProgressLines(
          gauges,
          2,
          new Terminal(OutputStream.nullOutputStream(), OutputStream.nullOutputStream()));

  @Test
  void theLagIsUnknownUntilEveryReaderKnowsIts() {
    assertThat(lines.line(0, 0)).contains("lag unknown");
    gauges.add(() -> 0L, "first", TopicSource.LAG_METRIC);
    assertThat(lines.line(0, 0)).contains("lag unknown");
    AtomicReference<Number> second = new AtomicReference<>(Double.NaN);
    gauges.add(second::get, "second", TopicSource.LAG_METRIC);
    assertThat(lines.line(0, 0)).contains("lag unknown");

    second.set(1_500L);
    gauges.add(() -> 1L, "first", TopicSource.DEAD_METRIC);
    gauges.add(() -> 2L, "second", TopicSource.DEAD_METRIC);
    assertThat(lines.line(2_000, 400))
        .isEqualTo("2,000 records read, 400/s, 3 dead letters, lag 1,500, watermark none yet");
  }
}
