package io.tidewater.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A pipeline of changes on one Kafka partition, and all that has been sent to it. */
final class Orders implements AutoCloseable {
  enum Job {
    UPSERT,
    APPEND
  }

  private static final Comparator<Change> IN_ORDER =
      Comparator.comparing(Change::id).thenComparing(Change::revision);

  final TestPipeline pipeline;
  private final Job job;
  private final List<Change> sent = new ArrayList<>();

  Orders(TestBroker broker, Path directory, Job job) {
    this.job = job;
    this.pipeline = new TestPipeline(broker, directory, 1).withTable("partition-by: day(at)");
    if (job == Job.APPEND) {
      pipeline.appending();
    }
  }

  void send(Change... changes) {
    sent.addAll(List.of(changes));
    pipeline.send(0, List.of(changes).stream().map(Change::json).toArray(String[]::new));
  }

  /** Sends changes and waits until they are in the table, so that later ones get a later commit. */
  void commit(BackgroundCommand run, Change... changes) {
    send(changes);
    pipeline.awaitRead(run, sent.size());
  }

  int sentCount() {
    return sent.size();
  }

  List<Change> rows() {
    return sorted(pipeline.rows().stream().map(Change::ofRow).toList());
  }

  /** Asserts that the table equals the oracle, and has counted each record once. */
  void assertComplete() {
    assertThat(rows()).isEqualTo(sorted(job == Job.APPEND ? sent : Change.newest(sent)));
    assertThat(pipeline.count("read")).isEqualTo(sent.size());
    assertThat(pipeline.count("accepted")).isEqualTo(sent.size());
  }

  static List<Change> sorted(List<Change> changes) {
    return changes.stream().sorted(IN_ORDER).toList();
  }

  @Override
  public void close() {
    pipeline.close();
  }
}
