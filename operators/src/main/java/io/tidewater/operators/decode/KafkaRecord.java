package io.tidewater.operators.decode;

import org.jspecify.annotations.Nullable;

/**
 * A record as Kafka delivered it. Nobody may change its arrays.
 *
 * @param epoch rises whenever the topic's offsets stop being comparable with earlier ones
 * @param timestamp Kafka's timestamp in epoch milliseconds; negative if it has none
 */
@SuppressWarnings("ArrayRecordComponent") // Copying the bytes would slow every record.
public record KafkaRecord(
    String topic,
    int partition,
    long offset,
    int epoch,
    long timestamp,
    byte @Nullable [] key,
    byte @Nullable [] value) {}
