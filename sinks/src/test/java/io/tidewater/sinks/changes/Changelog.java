package io.tidewater.sinks.changes;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.TestTables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.relocated.com.google.common.collect.Streams;
import org.apache.iceberg.types.Types.NestedField;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/** Runs a source, and keeps what it emits across its savepoints. */
final class Changelog implements AutoCloseable {
  private static final List<Event> EMITTED = new CopyOnWriteArrayList<>();

  /** A change, or a watermark if it has no kind. A row is its columns that are not null. */
  record Event(@Nullable RowKind kind, String text, int task) {}

  private final MiniCluster cluster;
  private final Path directory;
  private final List<String> folded = new ArrayList<>();
  private int taken;
  private JobID job = new JobID();
  private @Nullable String savepoint;

  Changelog(MiniCluster cluster, Path directory) {
    this.cluster = cluster;
    this.directory = directory;
    EMITTED.clear();
  }

  static StreamExecutionEnvironment environment(int tasks) {
    return new StreamExecutionEnvironment(
        Configuration.fromMap(
            Map.of(
                "parallelism.default", String.valueOf(tasks),
                "execution.checkpointing.interval", "20ms",
                "execution.buffer-timeout.interval", "1ms",
                "restart-strategy.type", "none",
                "pipeline.generic-types", "false",
                "pipeline.auto-generate-uids", "false")));
  }

  /** Goes on from the last {@link #stop}, if any. */
  void start(TableChangeSource source, int tasks) throws Exception {
    StreamExecutionEnvironment environment = environment(tasks);
    source
        .read(environment)
        .transform("Keep", Types.STRING, new Keeping(source.rowType()))
        .uid("keep");
    JobGraph graph = environment.getStreamGraph().getJobGraph();
    if (savepoint != null) {
      graph.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(savepoint));
    }
    job = cluster.submitJob(graph).get().getJobID();
    await(
        () ->
            Streams.stream(cluster.getExecutionGraph(job).get().getAllExecutionVertices())
                .allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING));
  }

  void stop() throws Exception {
    savepoint =
        cluster
            .stopWithSavepoint(
                job, directory.toUri().toString(), false, SavepointFormatType.CANONICAL)
            .get();
  }

  /** Waits for exactly the changes that lead to the table's rows, and returns them. */
  List<Event> reach(Table table) throws Exception {
    List<String> wanted = TestTables.rows(table).stream().map(Changelog::text).toList();
    List<String> gone = new ArrayList<>(folded);
    long added = wanted.stream().filter(row -> !gone.remove(row)).count();
    await(() -> changes().size() >= taken + added + gone.size());
    List<Event> all = changes();
    List<Event> news = all.subList(taken, all.size());
    taken = all.size();
    for (Event change : news) {
      if (change.kind == RowKind.INSERT || change.kind == RowKind.UPDATE_AFTER) {
        folded.add(change.text);
      } else {
        assertThat(folded.remove(change.text)).as("%s was emitted", change).isTrue();
      }
    }
    assertThat(folded).containsExactlyInAnyOrderElementsOf(wanted);
    assertThat(news).as("no more than the difference").hasSize((int) added + gone.size());
    return news;
  }

  List<Event> events() {
    return List.copyOf(EMITTED);
  }

  /** Throws the job's failure if that comes first. */
  void await(Callable<Boolean> condition) throws Exception {
    CompletableFuture<JobResult> result = cluster.requestJobResult(job);
    Awaitility.await()
        .atMost(Duration.ofSeconds(Long.getLong("patience", 60)))
        .pollInterval(Duration.ofMillis(5))
        .until(() -> result.isDone() || condition.call());
    if (result.isDone()) {
      result.get().toJobExecutionResult(getClass().getClassLoader());
    }
  }

  @Override
  public void close() throws Exception {
    cluster.cancelJob(job).handle((done, hadEnded) -> true).get();
    cluster.requestJobResult(job).handle((result, neverRan) -> true).get();
  }

  private List<Event> changes() {
    return EMITTED.stream().filter(event -> event.kind != null).toList();
  }

  private static String text(Record row) {
    return row.struct().fields().stream()
        .map(NestedField::name)
        .filter(name -> !name.startsWith("_") && row.getField(name) != null)
        .map(name -> name + "=" + row.getField(name))
        .collect(Collectors.joining(" "));
  }

  private static final class Keeping extends AbstractStreamOperator<String>
      implements OneInputStreamOperator<RowData, String> {
    private static final long serialVersionUID = 1L;

    private final RowType type;

    Keeping(RowType type) {
      this.type = type;
    }

    @Override
    public void processElement(StreamRecord<RowData> element) {
      RowData row = element.getValue();
      keep(
          row.getRowKind(),
          IntStream.range(0, row.getArity())
              .filter(at -> !row.isNullAt(at))
              .mapToObj(
                  at ->
                      type.getFieldNames().get(at)
                          + "="
                          + RowData.createFieldGetter(type.getTypeAt(at), at).getFieldOrNull(row))
              .collect(Collectors.joining(" ")));
    }

    @Override
    public void processWatermark(Watermark mark) {
      keep(null, "watermark " + mark.getTimestamp());
    }

    private void keep(@Nullable RowKind kind, String text) {
      EMITTED.add(new Event(kind, text, getRuntimeContext().getTaskInfo().getIndexOfThisSubtask()));
    }
  }
}
