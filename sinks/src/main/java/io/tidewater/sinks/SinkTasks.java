package io.tidewater.sinks;

import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.write.TableWriter;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A sink's writers and committer as plain objects, so that a few operators can do the work of many
 * sinks. They keep no state in Flink: after any failure, a new set goes on from the table.
 */
@Internal
public final class SinkTasks implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A task that waits for one table holds up all the others. */
  private static final Duration PATIENCE_OF_SHARED_TASK = Duration.ofSeconds(2);

  private final SinkConfig config;
  private final @Nullable Rejections rejections;

  SinkTasks(SinkConfig config, @Nullable Rejections rejections) {
    this.config = config;
    this.rejections = rejections;
  }

  /** Refuses a job whose barriers do not cut all streams at one place. */
  public static void requireAlignedCheckpoints(StreamExecutionEnvironment environment) {
    TableSink.requireAlignedCheckpoints(environment);
  }

  /** Writes a change of any table, whose row must be a {@code BinaryRowData}. */
  public static void write(Change change, DataOutputView out) throws IOException {
    ChangeSerializer.OF_BINARY_ROWS.serialize(change, out);
  }

  /** Reads what {@link #write} wrote. */
  public static Change read(DataInputView in) throws IOException {
    return ChangeSerializer.OF_BINARY_ROWS.deserialize(in);
  }

  /**
   * The heap that one of so many parallel tasks may fill with the rows and files of all its tables.
   */
  public static long memoryOfTask(int parallelism) {
    return Runtime.getRuntime().maxMemory() / 4 / WriterLimits.writersInProcess(parallelism);
  }

  /** The table's name. */
  public String table() {
    return config.layout().tableName();
  }

  /** As {@link TableSink#rowType}. */
  public RowType rowType() {
    return RowTypes.rowType(config.layout().rows());
  }

  /** Tells the writer of each row, for one thread. It is empty if any writer will do. */
  public Optional<Partitioner<Change>> newPartitioner() {
    return config.layout().isKeyed()
        ? Optional.of(new KeyOwnerPartitioner(config.withPatience(PATIENCE_OF_SHARED_TASK)))
        : Optional.empty();
  }

  /** Opens one of so many writers, which builds its share of the key index. */
  public PartWriter openWriter(int writer, int writers) throws IOException {
    WriterLimits limits =
        config.limits().sharedBy(2 * WriterLimits.writersInProcess(writers)).amongMany();
    return new PartWriter(
        new ChangeWriter(
            config.withPatience(PATIENCE_OF_SHARED_TASK),
            rejections,
            new TableWriter.Share(writer, writers),
            limits));
  }

  /** Opens the committer, at the table's progress. The table must have been fenced. */
  public PartCommitter openCommitter() throws IOException {
    return new PartCommitter(config);
  }
}
