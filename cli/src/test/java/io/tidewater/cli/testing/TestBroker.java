package io.tidewater.cli.testing;

import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.testing.support.kafka.BrokerFixture;
import java.util.Map;

/** The shared broker, with the product's way to reach it. */
public final class TestBroker extends BrokerFixture {
  public TestBroker() {}

  public TestBroker(Map<String, String> extraSettings) {
    super(extraSettings);
  }

  public KafkaAccess kafka() {
    return new KafkaAccess(address(), Map.of());
  }
}
