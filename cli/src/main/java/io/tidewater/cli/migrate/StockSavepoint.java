package io.tidewater.cli.migrate;

import io.tidewater.cli.terminal.CommandException;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.checkpoint.CheckpointProperties;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where Flink's own Kafka source stood at a savepoint. Its consumer group is no substitute: the
 * source commits there in the background, and does not wait for that when it stops.
 *
 * @param offsets the next to read; below zero, how to start on a partition that gave no record yet
 */
public record StockSavepoint(long checkpoint, Ending ending, Map<TopicPartition, Long> offsets) {
  /** What became of the job. A stop makes its sink commit all that was read. */
  public enum Ending {
    WENT_ON,
    STOPPED,
    DRAINED
  }

  private static final String METADATA = "_metadata";
  private static final String SPLITS = "SourceReaderState";
  private static final int SPLIT_VERSION = 0;
  private static final ClassLoader LOADER = StockSavepoint.class.getClassLoader();

  private record Split(TopicPartition partition, long offset) {}

  /** Reads the offsets of these topics from a local folder, which may be a {@code file:} URI. */
  public static StockSavepoint read(String location, List<String> topics) {
    Path folder = Path.of(location.replaceFirst("^file:", "")).toAbsolutePath();
    if (!Files.isRegularFile(folder.resolve(METADATA))) {
      throw CommandException.badUsage(
          "%s is not a local folder with %s in it. Copy a savepoint from object storage first."
              .formatted(location, METADATA));
    }
    CheckpointMetadata metadata;
    List<byte[]> splits;
    try (var in =
        new DataInputStream(
            new BufferedInputStream(Files.newInputStream(folder.resolve(METADATA))))) {
      metadata = Checkpoints.loadCheckpointMetadata(in, LOADER, folder.toString());
      splits = splitsOfAllSources(metadata);
    } catch (Exception e) {
      throw CommandException.failed(
          "Cannot read %s as a Flink savepoint. Is the whole folder there?".formatted(location), e);
    }
    return new StockSavepoint(
        metadata.getCheckpointId(),
        endingOf(metadata.getCheckpointProperties()),
        offsetsOf(splits, topics));
  }

  private static Ending endingOf(@Nullable CheckpointProperties how) {
    // Older savepoints do not say how they were taken.
    if (how == null) {
      return Ending.STOPPED;
    }
    if (how.getCheckpointType() instanceof SavepointType type && type.shouldDrain()) {
      return Ending.DRAINED;
    }
    return how.isSynchronous() ? Ending.STOPPED : Ending.WENT_ON;
  }

  private static List<byte[]> splitsOfAllSources(CheckpointMetadata metadata) throws Exception {
    List<OperatorStateHandle> readers =
        metadata.getOperatorStates().stream()
            .flatMap(operator -> operator.getStates().stream())
            .flatMap(task -> task.getManagedOperatorState().stream())
            .filter(state -> state.getStateNameToPartitionOffsets().containsKey(SPLITS))
            .toList();
    List<byte[]> splits = new ArrayList<>();
    try (var streams = new CloseableRegistry();
        var state =
            new DefaultOperatorStateBackendBuilder(
                    LOADER, new ExecutionConfig(), false, readers, streams)
                .build()) {
      state
          .getListState(new ListStateDescriptor<>(SPLITS, BytePrimitiveArraySerializer.INSTANCE))
          .get()
          .forEach(splits::add);
    }
    return splits;
  }

  private static Map<TopicPartition, Long> offsetsOf(List<byte[]> splits, List<String> topics) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (Split split : splits.stream().flatMap(bytes -> kafkaSplit(bytes).stream()).toList()) {
      if (topics.contains(split.partition.topic())) {
        Long other = offsets.put(split.partition, split.offset);
        if (other != null && other != split.offset) {
          throw CommandException.failed(
              "Two sources of the savepoint read %s: one is at offset %d, and one at %d."
                  .formatted(split.partition, other, split.offset));
        }
      }
    }
    for (String topic : topics) {
      if (offsets.keySet().stream().noneMatch(partition -> partition.topic().equals(topic))) {
        throw CommandException.failed(
            "The savepoint has no offsets of topic %s. Is it from the job that read it with Flink's KafkaSource?"
                .formatted(topic));
      }
    }
    return offsets;
  }

  /** Empty for the split of another kind of source. */
  private static Optional<Split> kafkaSplit(byte[] bytes) {
    try (var in = new DataInputStream(new ByteArrayInputStream(bytes))) {
      if (in.readInt() != SPLIT_VERSION || in.readInt() != in.available()) {
        return Optional.empty();
      }
      var split = new Split(new TopicPartition(in.readUTF(), in.readInt()), in.readLong());
      // Only the offset to stop at is left.
      return in.available() == Long.BYTES ? Optional.of(split) : Optional.empty();
    } catch (IOException otherKind) {
      return Optional.empty();
    }
  }
}
