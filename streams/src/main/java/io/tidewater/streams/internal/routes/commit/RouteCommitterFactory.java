package io.tidewater.streams.internal.routes.commit;

import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.operators.internal.routing.RoutingMessages;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.streams.internal.routes.messages.TableMessage;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEventGateway;
import org.apache.flink.runtime.source.event.SourceEventWrapper;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Makes the one task that runs {@link ManyCommits}, and the coordinator through which it tells the
 * source that a route has ended.
 */
public final class RouteCommitterFactory extends AbstractStreamOperatorFactory<Void>
    implements OneInputStreamOperatorFactory<TableMessage, Void>, CoordinatedOperatorFactory<Void> {
  private static final long serialVersionUID = 1L;

  private final StopLog log;
  private final boolean marksCuts;

  public RouteCommitterFactory(StopLog log, boolean marksCuts) {
    this.log = log;
    this.marksCuts = marksCuts;
  }

  @Override
  public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID id) {
    return new SourceRelay.Maker(id);
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The signature is Flink's.
  public <T extends StreamOperator<Void>> T createStreamOperator(
      StreamOperatorParameters<Void> parameters) {
    OperatorID id = parameters.getStreamConfig().getOperatorID();
    parameters.getOperatorEventDispatcher().registerEventHandler(id, event -> {});
    return (T) new Committer(parameters, log, marksCuts);
  }

  @Override
  public Class<Committer> getStreamOperatorClass(ClassLoader loader) {
    return Committer.class;
  }

  private static final class Committer extends AbstractStreamOperator<Void>
      implements OneInputStreamOperator<TableMessage, Void> {
    private static final long serialVersionUID = 1L;
    private static final int MAX_LISTED = 20;

    private final transient ManyCommits commits;

    Committer(StreamOperatorParameters<Void> parameters, StopLog log, boolean marksCuts) {
      super(parameters);
      OperatorEventGateway source =
          parameters
              .getOperatorEventDispatcher()
              .getOperatorEventGateway(parameters.getStreamConfig().getOperatorID());
      MailboxExecutor mailbox = parameters.getMailboxExecutor();
      this.commits =
          new ManyCommits(
              new ManyCommits.Host(
                  getMetricGroup(),
                  getUserCodeClassloader(),
                  work -> mailbox.execute(work::run, "News of a table"),
                  (id, stop) ->
                      source.sendEventToCoordinator(
                          new SourceEventWrapper(new RoutingMessages.Ended(id, stop)))),
              log,
              marksCuts);
    }

    @Override
    public void processElement(StreamRecord<TableMessage> element) throws IOException {
      commits.take(element.getValue());
    }

    /** The job may end with a savepoint, so that waits for its commits. */
    @Override
    public OperatorSnapshotFutures snapshotState(
        long checkpoint, long timestamp, CheckpointOptions options, CheckpointStreamFactory streams)
        throws Exception {
      if (options.getCheckpointType().isSavepoint()) {
        commits.commitAll();
      } else {
        commits.commit();
      }
      return super.snapshotState(checkpoint, timestamp, options, streams);
    }

    /** A job that was to catch up has failed if a table has not. */
    @Override
    public void finish() throws InterruptedException {
      commits.commitAll();
      Map<String, RouteStop> stops = commits.stops();
      if (!stops.isEmpty()) {
        String listed =
            stops.entrySet().stream()
                .limit(MAX_LISTED)
                .map(stop -> stop.getKey() + ": " + stop.getValue().reason())
                .collect(Collectors.joining("\n"));
        throw new SuppressRestartsException(
            new TableConflictException(
                (stops.size() == 1 ? "A table has" : stops.size() + " tables have")
                    + " stopped. All others have caught up.\n"
                    + listed
                    + (stops.size() > MAX_LISTED ? "\n`tidewater status` lists the rest." : "")));
      }
    }

    @Override
    public void close() throws Exception {
      try (commits) {
        super.close();
      }
    }
  }
}
