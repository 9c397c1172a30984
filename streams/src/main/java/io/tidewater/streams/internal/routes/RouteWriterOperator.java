package io.tidewater.streams.internal.routes;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.PartWriter;
import io.tidewater.sinks.SinkTasks;
import io.tidewater.streams.internal.routes.commit.TableGauges;
import io.tidewater.streams.internal.routes.messages.RouteFailures;
import io.tidewater.streams.internal.routes.messages.TableMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * One writer for every table. A table's writer is opened by its first row, and one that had no row
 * since the last barrier is left alone. All share one budget of memory.
 */
final class RouteWriterOperator extends AbstractStreamOperator<TableMessage>
    implements OneInputStreamOperator<TableMessage, TableMessage> {
  private static final long serialVersionUID = 1L;
  private static final int BYTES_BETWEEN_CHECKS = 1 << 20;
  private static final int BYTES_AROUND_ROW = 100;

  private final long memoryOrDefault;
  private transient Map<Integer, List<Writer>> routes = new HashMap<>();
  private transient Set<Writer> busy = new LinkedHashSet<>();
  private transient BitSet stopped = new BitSet();
  private transient Map<String, AtomicLong> indexBytes = new HashMap<>();
  private transient long memory;
  private transient long uncheckedBytes;

  /** Takes the heap that each task may use; 0 for its share of the process's. */
  RouteWriterOperator(long memoryOrDefault) {
    this.memoryOrDefault = memoryOrDefault;
  }

  @Override
  public void open() {
    routes = new HashMap<>();
    busy = new LinkedHashSet<>();
    stopped = new BitSet();
    indexBytes = new HashMap<>();
    memory =
        memoryOrDefault > 0
            ? memoryOrDefault
            : SinkTasks.memoryOfTask(
                getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks());
  }

  @Override
  public void processElement(StreamRecord<TableMessage> element) throws IOException {
    TableMessage message = element.getValue();
    if (stopped.get(message.id())) {
      return;
    }
    if (message instanceof TableMessage.Write write) {
      write(write);
    } else if (message instanceof TableMessage.Stop stop) {
      stop(stop);
    } else if (!(message instanceof TableMessage.Open open)) {
      output.collect(element);
    } else if (!routes.containsKey(open.id())) {
      List<Writer> writers = new ArrayList<>();
      open.openSinks(getUserCodeClassloader())
          .forEach(sink -> writers.add(new Writer(open, writers.size(), sink)));
      routes.put(open.id(), writers);
      output.collect(element);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    routes.values().forEach(writers -> writers.forEach(Writer::restIfIdle));
    finish();
  }

  @Override
  public void finish() {
    while (!busy.isEmpty()) {
      cut(busy.iterator().next());
    }
  }

  @Override
  public void close() throws Exception {
    if (routes != null) {
      routes.values().forEach(writers -> writers.forEach(Writer::close));
    }
    super.close();
  }

  private void write(TableMessage.Write write) {
    Writer writer = Objects.requireNonNull(routes.get(write.id())).get(write.sink());
    try {
      writer.opened().write(write.change());
    } catch (IOException | RuntimeException e) {
      fail(writer, e);
      return;
    }
    if (!writer.isBusy) {
      writer.isBusy = true;
      busy.add(writer);
    }
    uncheckedBytes += BYTES_AROUND_ROW + sizeOf(write.change());
    if (uncheckedBytes >= Math.min(BYTES_BETWEEN_CHECKS, memory)) {
      uncheckedBytes = 0;
      keepWithinMemory();
    }
  }

  /** The writer that holds the most hands its files over early, and so they are the least small. */
  private void keepWithinMemory() {
    Map<Writer, Long> held = new HashMap<>();
    busy.forEach(writer -> held.put(writer, Objects.requireNonNull(writer.open).heldBytes()));
    long total = held.values().stream().mapToLong(Long::longValue).sum();
    while (total > memory) {
      var largest = Collections.max(held.entrySet(), Map.Entry.comparingByValue());
      total -= largest.getValue();
      Writer writer = largest.getKey();
      held.remove(writer);
      cut(writer);
    }
  }

  private void cut(Writer writer) {
    if (!busy.remove(writer)) {
      return;
    }
    writer.isBusy = false;
    byte[] part;
    try {
      part = writer.opened().cut();
      writer.showIndex();
    } catch (IOException | RuntimeException e) {
      fail(writer, e);
      return;
    }
    output.collect(new StreamRecord<>(new TableMessage.Part(writer.id, 0, writer.sink, part)));
  }

  private void fail(Writer writer, Exception cause) {
    stop(
        new TableMessage.Stop(
            writer.id, 0, writer.route, RouteFailures.stopOf(writer.route, cause)));
  }

  private void stop(TableMessage.Stop stop) {
    stopped.set(stop.id());
    for (Writer writer : Objects.requireNonNullElse(routes.remove(stop.id()), List.<Writer>of())) {
      busy.remove(writer);
      writer.close();
    }
    output.collect(new StreamRecord<>(stop));
  }

  private static int sizeOf(Change change) {
    RowData row =
        change instanceof Change.Upsert upsert
            ? upsert.row()
            : change instanceof Change.Partial partial
                ? partial.row()
                : change instanceof Change.Patch patch ? patch.row() : null;
    return row == null ? 0 : ((BinaryRowData) row).getSizeInBytes();
  }

  private final class Writer {
    final int id;
    final String route;
    final int sink;
    final SinkTasks tasks;
    @Nullable PartWriter open;
    boolean isBusy;

    Writer(TableMessage.Open opened, int sink, SinkTasks tasks) {
      this.id = opened.id();
      this.route = opened.name();
      this.sink = sink;
      this.tasks = tasks;
    }

    void restIfIdle() {
      if (open != null && !isBusy) {
        open.rest();
      }
    }

    PartWriter opened() throws IOException {
      if (open == null) {
        TaskInfo task = getRuntimeContext().getTaskInfo();
        open = tasks.openWriter(task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks());
      }
      return open;
    }

    /** The gauge outlives the writer, since a table may start again under the same name. */
    void showIndex() {
      indexBytes
          .computeIfAbsent(
              tasks.table(),
              table -> {
                AtomicLong bytes = new AtomicLong();
                TableGauges.groupOf(getMetricGroup(), table).gauge("indexBytes", bytes::get);
                return bytes;
              })
          .set(open == null ? 0 : open.indexBytes());
    }

    void close() {
      try (PartWriter unused = open) {
        open = null;
      } catch (RuntimeException e) {
        LOG.warn("Could not close the writer of {}", tasks.table(), e);
      }
    }
  }
}
