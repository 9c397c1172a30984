package io.tidewater.sinks;

import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.flink.JobStop;
import io.tidewater.sinks.internal.flink.SinkGauges;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.internal.write.TableWriter;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/** Runs a {@link ChangeWriter} in Flink, and hands over its part at each checkpoint barrier. */
final class ChangeSinkWriter implements CommittingSinkWriter<Change, BatchPart> {
  private final ChangeWriter writer;
  private final SinkGauges.OfWriter gauges;

  ChangeSinkWriter(SinkConfig config, @Nullable Rejections rejections, WriterInitContext context)
      throws IOException {
    TaskInfo task = context.getTaskInfo();
    this.gauges = new SinkGauges.OfWriter(context.metricGroup(), config);
    try {
      this.writer =
          new ChangeWriter(
              config,
              rejections,
              new TableWriter.Share(
                  task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks()),
              config
                  .limits()
                  .sharedBy(WriterLimits.writersInProcess(task.getNumberOfParallelSubtasks())));
    } catch (TableConflictException e) {
      throw new SuppressRestartsException(e);
    }
    gauges.indexIsBuilt();
    gauges.indexHas(writer.indexBytes());
  }

  @Override
  public void write(Change change, Context context) {
    try {
      writer.write(change);
    } catch (TableConflictException e) {
      throw new SuppressRestartsException(e);
    }
  }

  @Override
  public void flush(boolean endOfInput) throws IOException {
    try {
      writer.flush();
    } catch (TableConflictException e) {
      throw new SuppressRestartsException(e);
    }
  }

  @Override
  public Collection<BatchPart> prepareCommit() throws IOException {
    BatchPart part = JobStop.onConflict(writer::cut);
    gauges.indexHas(writer.indexBytes());
    return List.of(part);
  }

  @Override
  public void close() {
    writer.close();
  }
}
