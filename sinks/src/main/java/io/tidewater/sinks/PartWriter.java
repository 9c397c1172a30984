package io.tidewater.sinks;

import io.tidewater.sinks.internal.Part;
import io.tidewater.sinks.internal.write.TableWriter;
import io.tidewater.sinks.progress.Advance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/** Runs a {@link TableWriter} in Flink, and hands over its part at each checkpoint barrier. */
final class PartWriter implements CommittingSinkWriter<Change, Part> {
  private final Reconnection connection;
  private final TableWriter writer;
  private final Rejections.@Nullable Writer rejections;
  private final SinkGauges.OfWriter gauges;
  private Advance.Sum advance = new Advance.Sum();

  PartWriter(Target target, WriterInitContext context) throws IOException {
    TaskInfo task = context.getTaskInfo();
    // Credentials that this process lacks are no outage to wait for.
    var unused = target.catalog().get();
    this.connection =
        new Reconnection(Patience.retry(target, "open", target::connect), target::connect);
    this.gauges = new SinkGauges.OfWriter(context.metricGroup(), target);
    try {
      this.writer =
          Target.stoppingOnConflict(
              () ->
                  TableWriter.open(
                      connection.tables(),
                      target.layout(),
                      target.limits().sharedBy(writersInThisProcess(task)),
                      new TableWriter.Share(
                          task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks())));
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
    gauges.indexIsBuilt();
    gauges.indexHas(writer.indexBytes());
    Rejections rejected = target.rejections();
    this.rejections = rejected == null ? null : rejected.open();
  }

  @Override
  public void write(Change change, Context context) {
    try {
      if (change instanceof Change.Upsert upsert) {
        writer.upsert(upsert);
      } else if (change instanceof Change.Delete delete) {
        writer.delete(delete);
      } else if (change instanceof Change.Patch patch) {
        patch(patch);
      } else if (change instanceof Change.Truncate truncate) {
        writer.truncate(truncate);
      } else {
        advance.add(((Change.Read) change).advance());
      }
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
    if (rejections != null) {
      advance.add(rejections.flush());
    }
  }

  @Override
  public Collection<Part> prepareCommit() {
    Part part = Target.stoppingOnConflict(() -> writer.cut(advance.total()));
    advance = new Advance.Sum();
    gauges.indexHas(writer.indexBytes());
    return List.of(part);
  }

  @Override
  public void close() {
    try (connection;
        rejections) {
      writer.close();
    }
  }

  private void patch(Change.Patch patch) {
    Rejections.Writer target =
        Objects.requireNonNull(rejections, "A sink needs rejections in order to take patches");
    byte[] receipt = patch.receipt();
    writer.patch(
        patch,
        () -> {
          try {
            target.reject(receipt);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /**
   * An estimate: a task cannot see its neighbours, and a machine seldom runs more than a few to a
   * core.
   */
  private static int writersInThisProcess(TaskInfo task) {
    return Math.min(
        task.getNumberOfParallelSubtasks(), 4 * Runtime.getRuntime().availableProcessors());
  }
}
