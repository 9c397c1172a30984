package io.tidewater.sinks;

import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.flink.SinkGauges;
import io.tidewater.sinks.internal.schema.RowTypes;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stream to an Iceberg table, exactly once, with one snapshot for each checkpoint.
 *
 * <p>With a key, every snapshot has at most one row for each key: the one with the highest version,
 * in whatever order the rows arrive. Replaced rows are removed by position, never by equality
 * deletes. Without a key, rows are appended.
 *
 * <pre>{@code
 * TableSink sink =
 *     TableSink.builder(catalogProperties, "shop.orders")
 *         .key("order_id")
 *         .orderBy("revision")
 *         .build();
 * sink.writeRows(orders);
 * }</pre>
 *
 * <p>Other engines may write the table meanwhile. If it is rolled back, dropped, or written by a
 * second copy of the job, the job stops with a {@link TableConflictException}.
 */
public final class TableSink {

  /** The committer's gauge of how many milliseconds the commit in hand has taken; 0 with none. */
  public static final String COMMIT_WAIT_METRIC = SinkGauges.COMMIT_WAIT;

  /** How the name of the task ends that sees the table's watermark, in Flink's UI and metrics. */
  public static final String BATCHER_NAME = "Batch files and offsets for the commit";

  private final SinkConfig config;
  private final @Nullable Rejections rejections;
  private final String uid;

  TableSink(SinkConfig config, @Nullable Rejections rejections, String uid) {
    this.config = config;
    this.rejections = rejections;
    this.uid = uid;
  }

  /**
   * Starts on a sink for an existing table of format version 2 or 3.
   *
   * @param catalog the properties of any Iceberg catalog
   * @param table the table's name with its namespace, separated by dots
   */
  public static TableSinkBuilder builder(Map<String, String> catalog, String table) {
    Map<String, String> copy = Map.copyOf(catalog);
    return builder(() -> copy, table);
  }

  /**
   * The same, but each process asks for the catalog's properties whenever it connects. Credentials
   * then need not be in the job graph.
   */
  public static TableSinkBuilder builder(
      SerializableSupplier<Map<String, String>> catalog, String table) {
    return new TableSinkBuilder(catalog, table);
  }

  /**
   * The type that rows must have. It is Iceberg's mapping of the columns, except that a {@code
   * time} is a {@code BIGINT} of microseconds, because Flink's {@code TIME} holds only
   * milliseconds.
   */
  public RowType rowType() {
    return RowTypes.rowType(config.layout().rows());
  }

  /** The columns of the rows, with the table's field ids. */
  public Schema columns() {
    return config.layout().rows();
  }

  /** The columns that identify a row; none if the sink appends. */
  public List<String> key() {
    return config.layout().key();
  }

  /** The columns of a row's version: the order's, and then those of any {@link SourceRule}. */
  public List<String> versionColumns() {
    return config.layout().orderBy();
  }

  /** The type to declare for a stream of changes. */
  public TypeInformation<Change> changeType() {
    return new ChangeType(rowType());
  }

  /**
   * Writes a changelog: {@code INSERT} and {@code UPDATE_AFTER} rows are upserts, {@code DELETE}
   * rows are deletes, and {@code UPDATE_BEFORE} rows are passed over.
   *
   * @throws IllegalStateException unless checkpoints are on, aligned and exactly-once
   */
  public DataStreamSink<Change> writeRows(DataStream<RowData> rows) {
    return write(
        rows.<Change>flatMap(
                (row, changes) -> {
                  if (row.getRowKind() == RowKind.DELETE) {
                    changes.collect(new Change.Delete(row));
                  } else if (row.getRowKind() != RowKind.UPDATE_BEFORE) {
                    changes.collect(new Change.Upsert(row));
                  }
                },
                changeType())
            .name("Turn rows into upserts and deletes")
            .uid(uid + "-changes"));
  }

  /**
   * Writes changes, which can also carry the source's offsets and counts.
   *
   * @throws IllegalStateException unless checkpoints are on, aligned and exactly-once
   */
  public DataStreamSink<Change> write(DataStream<Change> changes) {
    requireAlignedCheckpoints(changes.getExecutionEnvironment());
    if (!changeType().equals(changes.getType())) {
      throw new IllegalArgumentException(
          "The stream has type " + changes.getType() + "; give it the sink's changeType()");
    }
    DataStream<Change> routed =
        config.layout().isKeyed()
            ? changes.partitionCustom(new KeyOwnerPartitioner(config), (Change change) -> change)
            : changes;
    return routed
        .sinkTo(new TwoPhaseSink(config, rejections))
        .name("Iceberg table " + config.layout().tableName())
        .uid(uid);
  }

  /** The sink's work, for the operators of a job that writes many tables. */
  @Internal
  public SinkTasks tasks() {
    return new SinkTasks(config, rejections);
  }

  /** Opens the sink for writing on this thread, without Flink. */
  public DirectSink openDirect() {
    return new DirectSink(config, rejections);
  }

  static void requireAlignedCheckpoints(StreamExecutionEnvironment environment) {
    CheckpointConfig checkpoints = environment.getCheckpointConfig();
    String fault = null;
    if (environment.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
        != RuntimeExecutionMode.STREAMING) {
      fault = "set execution.runtime-mode to STREAMING";
    } else if (!checkpoints.isCheckpointingEnabled()) {
      fault = "set execution.checkpointing.interval";
    } else if (checkpoints.getCheckpointingConsistencyMode() != CheckpointingMode.EXACTLY_ONCE) {
      fault = "set execution.checkpointing.mode to EXACTLY_ONCE";
    } else if (checkpoints.isUnalignedCheckpointsEnabled()) {
      fault = "set execution.checkpointing.unaligned.enabled to false";
    } else if (!environment
        .getConfiguration()
        .get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH)) {
      fault =
          "set " + CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH.key() + " to true";
    }
    if (fault != null) {
      throw new IllegalStateException(
          "The sink commits rows and offsets together at aligned, exactly-once checkpoints: "
              + fault);
    }
  }
}
