package io.tidewater.operators.internal.routing.enumerator;

import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.operators.internal.routing.RoutingMessages;
import io.tidewater.operators.internal.routing.RoutingSettings;
import io.tidewater.operators.source.internal.PartitionSplit;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link RouteSupervisor} for as long as the job's tasks run. After any failure it starts a
 * new one, and every route resumes from its table.
 */
public final class RoutingEnumerator
    implements SplitEnumerator<PartitionSplit, List<PartitionSplit>> {
  private final RoutingSettings settings;
  private final SplitEnumeratorContext<PartitionSplit> context;
  private final Readers readers;
  private final Map<String, RouteStop> lasting = new HashMap<>();
  private int nextId;
  private @Nullable Admin admin;
  private @Nullable RouteSupervisor supervisor;

  public RoutingEnumerator(
      RoutingSettings settings, SplitEnumeratorContext<PartitionSplit> context) {
    this.settings = settings;
    this.context = context;
    this.readers = new Readers(context);
    this.nextId = settings.directory().wiredRoutes().size();
  }

  @Override
  public void start() {
    // Closing a client now loads the classes that closing needs. At the job's end Flink may shut
    // their loader before it closes this enumerator.
    settings.kafka().admin().close(Duration.ZERO);
    admin = settings.kafka().admin();
  }

  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    if (event instanceof RoutingMessages.Request request) {
      answer(reader, request);
    } else if (event instanceof RoutingMessages.Ended ended) {
      if (supervisor != null) {
        supervisor.ended(ended.id(), ended.stop());
      }
    } else if (readers.add(reader)) {
      supervisor =
          new RouteSupervisor(
              settings,
              readers,
              Objects.requireNonNull(admin),
              context::runInCoordinatorThread,
              lasting,
              () -> nextId++);
      supervisor.start();
    }
  }

  /** The reader has failed. All tasks of the job are connected, so the others restart with it. */
  @Override
  public void addSplitsBack(List<PartitionSplit> splits, int reader) {
    readers.remove(reader);
    endRun();
  }

  @Override
  public List<PartitionSplit> snapshotState(long checkpoint) throws InterruptedException {
    if (supervisor != null) {
      supervisor.checkContinuity();
    }
    return List.of();
  }

  @Override
  public void addReader(int reader) {}

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {}

  @Override
  public void close() {
    endRun();
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }

  private void answer(int reader, RoutingMessages.Request request) {
    RouteSupervisor run = supervisor;
    var reply =
        run == null ? new RoutingMessages.Reply(Map.of(), false) : run.answer(reader, request);
    if (run != null && reply.isLast()) {
      // The last commit follows the readers' end, with no checkpoint before it.
      try {
        run.checkContinuity();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return;
      }
    }
    readers.send(reader, reply);
    if (reply.isLast()) {
      readers.end(reader);
    }
  }

  private void endRun() {
    RouteSupervisor run = supervisor;
    supervisor = null;
    if (run != null) {
      run.close();
    }
  }
}
