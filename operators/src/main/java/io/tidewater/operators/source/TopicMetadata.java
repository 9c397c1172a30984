package io.tidewater.operators.source;

import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.operators.side.internal.SideConsumer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** A topic's id and the offsets of its partitions, as the brokers report them. */
@Internal
public record TopicMetadata(String id, List<Bounds> partitions) {

  /**
   * A partition's offsets.
   *
   * @param end after the last record, committed or not
   * @param start where the {@link Start} puts a job that has nothing to resume from
   */
  record Bounds(long earliest, long end, long start) {}

  /** A topic's id and its number of partitions. */
  public record Outline(String id, int partitions) {

    /** Stops a running job unless this is the topic that it began on. */
    public void requireToContinue(String name, TopicOffsets known, boolean orderedByOffset) {
      // While brokers are being upgraded, some tell the id and some do not.
      if (!TopicIds.continues(known.id(), id) && !id.equals(TopicIds.NONE)) {
        throw Discontinuities.stop(List.of(Discontinuities.recreated(name))).withoutRestart();
      }
      int before = known.offsets().size();
      if (orderedByOffset && partitions > before) {
        throw Discontinuities.stop(
                List.of(Discontinuities.morePartitions(name, before, partitions)))
            .withoutRestart();
      }
    }
  }

  public static Map<String, Outline> outline(Admin admin, List<String> topics, Duration timeout)
      throws ExecutionException, InterruptedException {
    var described =
        admin
            .describeTopics(topics, new DescribeTopicsOptions().timeoutMs((int) timeout.toMillis()))
            .topicNameValues();
    Map<String, Outline> outlines = new HashMap<>();
    for (String topic : topics) {
      try {
        TopicDescription found = Objects.requireNonNull(described.get(topic)).get();
        outlines.put(
            topic, new Outline(String.valueOf(found.topicId()), found.partitions().size()));
      } catch (ExecutionException e) {
        if (e.getCause() instanceof UnknownTopicOrPartitionException) {
          throw Discontinuities.absent(topic);
        }
        throw e;
      }
    }
    return outlines;
  }

  public static Map<String, TopicMetadata> fetch(
      Admin admin, SourceSettings settings, Duration timeout)
      throws ExecutionException, InterruptedException {
    List<String> topics = settings.topics();
    Start start = settings.continuity().start();
    Map<String, TopicMetadata> facts = new HashMap<>();
    for (Map.Entry<String, Outline> entry : outline(admin, topics, timeout).entrySet()) {
      Query query = new Query(admin, entry.getKey(), entry.getValue().partitions(), timeout);
      long[] earliest = query.offsets(OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
      if (settings.sideGate() != null && Arrays.stream(earliest).anyMatch(offset -> offset > 0)) {
        includeMoved(settings.kafka(), entry.getKey(), earliest);
      }
      long[] starts = start instanceof Start.Zero ? new long[earliest.length] : earliest;
      if (start instanceof Start.Latest || start instanceof Start.At) {
        starts = query.offsets(OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
      }
      if (start instanceof Start.At at) {
        long millis = Math.max(0, at.instant().toEpochMilli());
        long[] found =
            query.offsets(OffsetSpec.forTimestamp(millis), IsolationLevel.READ_COMMITTED);
        for (int i = 0; i < found.length; i++) {
          starts[i] = found[i] < 0 ? starts[i] : found[i];
        }
      }
      long[] end = query.offsets(OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
      List<Bounds> bounds = new ArrayList<>();
      for (int i = 0; i < end.length; i++) {
        bounds.add(new Bounds(earliest[i], end[i], starts[i]));
      }
      facts.put(entry.getKey(), new TopicMetadata(entry.getValue().id(), bounds));
    }
    return facts;
  }

  /** An erasure trims a side topic, but the records can still be read. */
  private static void includeMoved(KafkaAccess kafka, String topic, long[] earliest) {
    try (var consumer = new SideConsumer(kafka.consumerProperties(), List.of(topic))) {
      consumer
          .beginningOffsets(
              IntStream.range(0, earliest.length)
                  .mapToObj(number -> new TopicPartition(topic, number))
                  .toList())
          .forEach((partition, offset) -> earliest[partition.partition()] = offset);
    }
  }

  private record Query(Admin admin, String topic, int partitions, Duration timeout) {
    long[] offsets(OffsetSpec spec, IsolationLevel isolation)
        throws ExecutionException, InterruptedException {
      Map<TopicPartition, OffsetSpec> request = new HashMap<>();
      for (int i = 0; i < partitions; i++) {
        request.put(new TopicPartition(topic, i), spec);
      }
      long[] offsets = new long[partitions];
      admin
          .listOffsets(
              request, new ListOffsetsOptions(isolation).timeoutMs((int) timeout.toMillis()))
          .all()
          .get()
          .forEach((partition, found) -> offsets[partition.partition()] = found.offset());
      return offsets;
    }
  }
}
