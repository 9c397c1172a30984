package io.tidewater.testing.support.kafka;

import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** The test broker's policy, which refuses to create one topic. */
public final class ForbiddenTopic implements CreateTopicPolicy {
  public static final String NAME = "forbidden";

  @Override
  public void validate(RequestMetadata request) {
    if (request.topic().equals(NAME)) {
      throw new PolicyViolationException("Ask the platform team");
    }
  }

  @Override
  public void configure(Map<String, ?> settings) {}

  @Override
  public void close() {}
}
