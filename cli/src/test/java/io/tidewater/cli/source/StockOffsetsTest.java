package io.tidewater.cli.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Outcome;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.table.TableSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.CheckpointProperties;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.memory.MemCheckpointStreamFactory;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The {@code offsets} command. The rehearsal of the migration gives it a real job's savepoint. */
@Tag("slow")
class StockOffsetsTest extends SourceCase {
  private static final long CHECKPOINT = 7;
  private static final CheckpointProperties STOP =
      CheckpointProperties.forSyncSavepoint(false, false, SavepointFormatType.CANONICAL);

  @Test
  void printsTheOffsetsOfThePipelinesTopicsAndLooksUpThoseOfUnreadPartitions() throws Exception {
    createPipeline(4);
    pipeline.send(0, order("a", 1), order("b", 1));
    pipeline.send(1, order("c", 1));
    byte[] ofAnotherKind = {0, 0, 0, 0, 0, 0, 0, 1, 9};
    Path savepoint =
        savepoint(
            STOP,
            split(0, -3),
            split(1, -2),
            split(2, -1),
            split(3, 5),
            split("other", 0, 9),
            ofAnotherKind);
    assertThat(printed(savepoint).exits(1).err()).contains(pipeline.name() + "-0", "--group");
    String group = pipeline.name() + "-old";
    assertThat(printed(savepoint, "--group", group).exits(1).err()).contains("Restore the job");
    admin
        .alterConsumerGroupOffsets(group, Map.of(firstPartition(), new OffsetAndMetadata(1)))
        .all()
        .get();

    assertThat(printed("file:" + savepoint, "--group", group).exits(0).lines())
        .containsExactly(
            "{\"offsets\":{\"%s\":{\"0\":1,\"1\":0,\"2\":0,\"3\":5}}}".formatted(pipeline.name()));
  }

  @Test
  void refusesASavepointThatTheTableDoesNotEndAt() throws Exception {
    createPipeline(1);
    TableSetup.plan(PipelineFile.read(pipeline.file(), Map.of()).pipeline(), pipeline.catalog())
        .apply();
    Path stopped = savepoint(STOP, split(0, 1));
    Path running =
        savepoint(
            CheckpointProperties.forSavepoint(false, SavepointFormatType.CANONICAL), split(0, 1));

    commit(CHECKPOINT - 1);
    printed(stopped).exits(0);
    assertThat(printed(running).exits(1).err()).contains("could lose rows");
    commit(CHECKPOINT);
    printed(running).exits(0);
    commit(CHECKPOINT + 1);
    pipeline.table().newAppend().commit();
    assertThat(printed(stopped).exits(1).err()).contains("would double rows");
  }

  @Test
  void refusesWhatIsNoSavepointOfTheTopic() throws Exception {
    createPipeline(1);
    assertThat(printed("s3://bucket/savepoint").exits(2).err()).contains("not a local folder");
    assertThat(printed(savepoint(STOP, split("other", 0, 1))).exits(1).err())
        .contains("no offsets of topic " + pipeline.name());
    assertThat(printed(savepoint(STOP, split(0, 1), split(0, 2))).exits(1).err())
        .contains("Two sources");
    Files.writeString(directory.resolve("_metadata"), "something else");
    assertThat(printed(directory).exits(1).err()).contains("as a Flink savepoint");
  }

  @Test
  void anAppendTableOfTheStockSinkNeedsAStartUntilItHasProgress() {
    createPipeline(1);
    pipeline.appending().send(0, order("old", 1), order("new", 1));
    TableSetup.plan(PipelineFile.read(pipeline.file(), Map.of()).pipeline(), pipeline.catalog())
        .apply();
    commit(CHECKPOINT);
    assertThat(pipeline.command("check", "--connect").exits(1).out()).contains("source.start");
    assertThat(pipeline.tryToCatchUp().exits(1).err()).contains("would append its rows again");

    pipeline.withSource("start", "{offsets: {%s: {0: 1}}}".formatted(pipeline.name())).catchUp();

    assertThat(orders()).containsExactly("new:1");
    pipeline.withSource("start", "earliest").command("check", "--connect").exits(0);
  }

  private Outcome printed(Object first, Object... more) {
    return pipeline.command("offsets", Stream.concat(Stream.of(first), Stream.of(more)).toArray());
  }

  private void commit(long checkpoint) {
    pipeline
        .table()
        .newAppend()
        .set("flink.job-id", "0123")
        .set("flink.max-committed-checkpoint-id", Long.toString(checkpoint))
        .commit();
  }

  private byte[] split(int partition, long offset) throws IOException {
    return split(pipeline.name(), partition, offset);
  }

  private static byte[] split(String topic, int partition, long offset) throws IOException {
    var out = new DataOutputSerializer(64);
    out.writeInt(0);
    out.writeInt(Short.BYTES + topic.length() + Integer.BYTES + 2 * Long.BYTES);
    out.writeUTF(topic);
    out.writeInt(partition);
    out.writeLong(offset);
    out.writeLong(Long.MIN_VALUE);
    return out.getCopyOfBuffer();
  }

  /** With a reader for each split. */
  private Path savepoint(CheckpointProperties how, byte[]... splits) throws Exception {
    var source = new OperatorState(null, null, new OperatorID(), splits.length, 128);
    for (int i = 0; i < splits.length; i++) {
      source.putState(i, reader(splits[i]));
    }
    Path folder = Files.createTempDirectory(directory, "savepoint");
    try (var out = Files.newOutputStream(folder.resolve("_metadata"))) {
      Checkpoints.storeCheckpointMetadata(
          new CheckpointMetadata(CHECKPOINT, List.of(source), List.of(), how), out);
    }
    return folder;
  }

  private OperatorSubtaskState reader(byte[] split) throws Exception {
    try (var streams = new CloseableRegistry();
        var state =
            new DefaultOperatorStateBackendBuilder(
                    getClass().getClassLoader(), new ExecutionConfig(), false, List.of(), streams)
                .build()) {
      state
          .getListState(
              new ListStateDescriptor<>("SourceReaderState", BytePrimitiveArraySerializer.INSTANCE))
          .add(split);
      var snapshot =
          state.snapshot(
              CHECKPOINT,
              0,
              new MemCheckpointStreamFactory(1 << 16),
              CheckpointOptions.forCheckpointWithDefaultLocation());
      snapshot.run();
      return OperatorSubtaskState.builder()
          .setManagedOperatorState(snapshot.get().getJobManagerOwnedSnapshot())
          .build();
    }
  }
}
