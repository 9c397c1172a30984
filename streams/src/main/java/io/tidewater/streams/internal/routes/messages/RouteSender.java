package io.tidewater.streams.internal.routes.messages;

import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.SinkTasks;
import io.tidewater.sinks.progress.Advance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** Sends one route's changes from one task to the writers. */
public final class RouteSender {
  /** Which of how many parallel tasks this is, and its way to as many writers. */
  public record Task(int index, int parallelism, Consumer<TableMessage> out) {
    public static Task of(TaskInfo info, Output<StreamRecord<TableMessage>> output) {
      StreamRecord<TableMessage> reused = new StreamRecord<>(null);
      return new Task(
          info.getIndexOfThisSubtask(),
          info.getNumberOfParallelSubtasks(),
          message -> output.collect(reused.replace(message)));
    }

    /** Tells every writer, and so the committer, of a route. A scout has no sinks. */
    public void open(int id, String name, List<SinkTasks> sinks) throws IOException {
      byte[] serialized = InstantiationUtil.serializeObject(new ArrayList<>(sinks));
      for (int writer = 0; writer < parallelism; writer++) {
        out.accept(new TableMessage.Open(id, writer, name, serialized));
      }
    }

    /** Tells every writer to let go of a route. */
    public void stop(int id, String name, RouteStop stop) {
      for (int writer = 0; writer < parallelism; writer++) {
        out.accept(new TableMessage.Stop(id, writer, name, stop));
      }
    }
  }

  private final int id;
  private final int sink;
  private final Task task;
  private final RowDataSerializer declared;
  private final @Nullable Partitioner<Change> partitioner;
  private Advance.@Nullable Sum advance;
  private long sentWatermark = Long.MIN_VALUE;

  /** Opens the route at every writer, in order to send rows to one of its sinks. */
  public RouteSender(int id, String name, List<SinkTasks> sinks, int sink, Task task)
      throws IOException {
    this.id = id;
    this.sink = sink;
    this.task = task;
    this.declared = new RowDataSerializer(sinks.get(sink).rowType());
    this.partitioner = sinks.get(sink).newPartitioner().orElse(null);
    task.open(id, name, sinks);
  }

  /** Sends a row at once, and keeps offsets and counts for {@link #beforeBarrier}. */
  public void send(Change change) {
    if (change instanceof Change.Read read) {
      advance = advance == null ? new Advance.Sum() : advance;
      advance.add(read.advance());
    } else {
      int writer =
          partitioner == null ? task.index : partitioner.partition(change, task.parallelism);
      task.out.accept(new TableMessage.Write(id, writer, sink, binary(change)));
    }
  }

  /**
   * Sends what the next commit is to store besides rows.
   *
   * @param lastSink the sinks up to this one get the same offsets and counts
   */
  public void beforeBarrier(long watermark, int lastSink) {
    if (advance != null) {
      Advance total = advance.total();
      advance = null;
      for (int to = sink; to <= lastSink; to++) {
        task.out.accept(new TableMessage.Advanced(id, task.index, to, total));
      }
    }
    if (watermark > sentWatermark) {
      sentWatermark = watermark;
      task.out.accept(
          new TableMessage.Timed(id, task.index, sink, task.index, task.parallelism, watermark));
    }
  }

  private Change binary(Change change) {
    if (change instanceof Change.Upsert upsert) {
      return new Change.Upsert(binary(upsert.row()), upsert.schema());
    }
    if (change instanceof Change.Delete delete) {
      return new Change.Delete(binary(delete.row()), delete.schema());
    }
    if (change instanceof Change.Partial partial) {
      return new Change.Partial(binary(partial.row()), partial.schema(), partial.absent());
    }
    if (change instanceof Change.Patch patch) {
      return new Change.Patch(
          binary(patch.row()), patch.schema(), patch.unchanged(), patch.receipt());
    }
    return new Change.Truncate(binary(((Change.Truncate) change).version()));
  }

  /** A row of an evolved schema is binary already. */
  private RowData binary(RowData row) {
    return declared.toBinaryRow(row);
  }
}
