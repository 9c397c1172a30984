package io.tidewater.operators.source;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * What one fetch brought from one partition. It is emitted whole, so no barrier falls inside it.
 *
 * @param next the offset to read next, which is past any aborted records and transaction markers
 * @param end the offset after the partition's last committed record; negative if not yet known
 * @param afterGap whether the offsets before {@code next} had expired, and were skipped
 */
record Chunk(List<ConsumerRecord<byte[], byte[]>> records, long next, long end, boolean afterGap) {}
