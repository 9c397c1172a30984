package io.tidewater.operators.source.internal;

import io.tidewater.operators.kafka.KafkaAccess;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

/** The settings of a source's consumers, where the user has given none. */
public final class FetchProperties {
  private FetchProperties() {}

  public static Properties of(KafkaAccess kafka, @Nullable String group) {
    Properties properties = kafka.consumerProperties();
    properties.putIfAbsent(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, "2000");
    // The system then sizes the socket's buffer. The client's own 64 KiB takes many calls to drain.
    properties.putIfAbsent(ConsumerConfig.RECEIVE_BUFFER_CONFIG, "-1");
    // A partition that is resumed waits for the fetch that is under way.
    properties.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "100");
    if (group != null) {
      properties.putIfAbsent(ConsumerConfig.GROUP_ID_CONFIG, group);
    }
    return properties;
  }
}
