package io.tidewater.jobs.rollup;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.rollup.OpenWindows;
import io.tidewater.operators.rollup.WindowState;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.source.Lateness;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.internal.flow.ResumePoints;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Gives the windows the events that Flink's state lacks. The source resumes where the events table
 * stands. If the state is older than that, or lost, the first task sends what lies between from the
 * events table, ahead of its first record, watermark and barrier. It also brings the results'
 * offsets and counts level with the events table's.
 *
 * <p>Under {@code dedupe-by} every task sends those events. The first copy counts, and a stored one
 * that came second could not be sent to repair, having no bytes.
 */
final class RestoreWindows extends AbstractStreamOperator<Reading>
    implements OneInputStreamOperator<Reading, Reading> {
  private static final long serialVersionUID = 1L;
  private static final KafkaRecord NOT_FROM_KAFKA = new KafkaRecord("", 0, 0, 0, -1, null, null);

  private final RollupTables tables;
  private final OutputTag<Change> catchUp;
  private final boolean isRebuilt;
  private final SeenOffsets seen = new SeenOffsets();
  private transient @Nullable ListState<Tuple4<String, Integer, Integer, Long>> state;
  private transient @Nullable SeenOffsets restored;
  private transient boolean isFirstTask;
  private transient boolean mustLook;
  private transient boolean isFresh;

  RestoreWindows(RollupTables tables, OutputTag<Change> catchUp, WindowState windows) {
    this.isRebuilt = windows == WindowState.REBUILT;
    this.tables = tables;
    this.catchUp = catchUp;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("seen-v1", SeenOffsets.ENTRY));
    isFirstTask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0;
    mustLook = isFirstTask || !tables.rollup().dedupeBy().isEmpty();
    isFresh = isRebuilt || !context.isRestored();
    // Only the first task carries the restored offsets forward.
    restored = isFirstTask ? seen : new SeenOffsets();
    if (mustLook) {
      state.get().forEach(restored::add);
    }
  }

  @Override
  public void processElement(StreamRecord<Reading> element) {
    restoreOnce();
    if (element.getValue() instanceof Reading.Report report) {
      seen.add(report);
    }
    output.collect(element);
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    restoreOnce();
    // The end of the input, or `flink stop --drain`, says nothing of how complete a window is.
    if (mark.getTimestamp() != Long.MAX_VALUE) {
      super.processWatermark(mark);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    // A route's first reading says when it has opened.
    if (!isRebuilt) {
      restoreOnce();
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    Objects.requireNonNull(state).update(isRebuilt ? List.of() : seen.entries());
  }

  private void restoreOnce() {
    if (!mustLook) {
      return;
    }
    mustLook = false;
    try (OpenCatalog catalog = tables.results().openCatalog()) {
      Progress results = TableProgress.of(tables.results().loadFrom(catalog), ProgressKeys.LIVE);
      Table table = tables.events().loadFrom(catalog);
      Progress events = TableProgress.of(table, ProgressKeys.LIVE);
      tables.requireEventsToCover(events, results);
      // A job without state also takes the events of a backfill that came before its first run.
      SeenOffsets inState = Objects.requireNonNull(restored);
      if (!inState.covers(events) || isFresh) {
        sendUnseenEvents(
            table, inState, events.topics().keySet(), ResumePoints.watermarkOf(results));
        if (isFirstTask) {
          output.collect(catchUp, new StreamRecord<>(new Change.Read(results.upTo(events))));
          seen.add(events);
        }
      }
    }
  }

  private void sendUnseenEvents(
      Table table, SeenOffsets inState, Set<String> topics, long watermark) {
    List<String> names = tables.rollup().input().stream().map(column -> column.name()).toList();
    int topic = names.indexOf(SystemColumns.TOPIC.name());
    int partition = names.indexOf(SystemColumns.PARTITION.name());
    int epoch = names.indexOf(SystemColumns.EPOCH.name());
    int offset = names.indexOf(SystemColumns.OFFSET.name());
    OpenWindows.forEachEvent(
        tables.rollup(),
        watermark,
        tables.eventsIn(table),
        (RowData event) -> {
          String from = event.isNullAt(topic) ? "" : event.getString(topic).toString();
          // The state may have a backfill's events from its first run. If not, repair adds them.
          boolean isSeen =
              !isFresh
                  && (!topics.contains(from)
                      || inState.includes(
                          from,
                          event.getInt(partition),
                          event.getInt(epoch),
                          event.getLong(offset)));
          if (!isSeen) {
            output.collect(
                new StreamRecord<>(
                    new Reading.Row(
                        new Decoded.Row(event, Decoded.NO_EVENT_TIME),
                        NOT_FROM_KAFKA,
                        Lateness.ON_TIME,
                        SideRecord.NOT_JUDGED)));
          }
        });
  }
}
