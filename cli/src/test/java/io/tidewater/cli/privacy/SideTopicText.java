package io.tidewater.cli.privacy;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.util.List;

/** All that a plain Kafka consumer gets from side topics: keys, values and headers. */
final class SideTopicText {
  private SideTopicText() {}

  static String of(TestBroker broker, TestPipeline pipeline) {
    return broker.text(List.of(pipeline.name() + ".dead", pipeline.name() + ".repair"));
  }
}
