package io.tidewater.operators.internal.routing;

import io.tidewater.operators.kafka.KafkaAccess;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What all routes of a source have in common.
 *
 * @param group the consumer group that is told the offsets, for lag monitors
 * @param sideTopics those of the topics that are side topics
 * @param catchesUp whether the source ends once each route has read up to its pause, or stopped
 * @param discoveryInterval how often to look for new topics, partitions and routes
 */
public record RoutingSettings(
    KafkaAccess kafka,
    RouteDirectory directory,
    @Nullable String group,
    List<String> sideTopics,
    boolean catchesUp,
    Duration discoveryInterval)
    implements Serializable {}
