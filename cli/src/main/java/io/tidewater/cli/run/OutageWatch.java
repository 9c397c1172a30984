package io.tidewater.cli.run;

import io.tidewater.cli.connection.ConnectionCheck;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.sinks.TableSink;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaFuture;
import org.jspecify.annotations.Nullable;

/** A running job waits in silence for a broker or a catalog that has gone. This says so. */
final class OutageWatch implements AutoCloseable {
  private static final Duration BETWEEN_PROBES = Duration.ofSeconds(5);

  private final PipelineSettings pipeline;
  private final Gauges gauges;
  private final Terminal terminal;
  private final Path log;
  private final @Nullable Admin admin;
  private @Nullable KafkaFuture<String> probe;
  private long probedAt = System.nanoTime();
  private boolean brokerIsOut;
  private boolean catalogIsOut;
  private boolean decodingWaits;

  OutageWatch(PipelineSettings pipeline, Gauges gauges, Terminal terminal, Path log) {
    this.pipeline = pipeline;
    this.gauges = gauges;
    this.terminal = terminal;
    this.log = log;
    this.admin = pipeline.readsKafka() ? pipeline.kafka().admin() : null;
  }

  void look() {
    lookAtBroker();
    lookAtDecoding();
    long waited = gauges.values("", TableSink.COMMIT_WAIT_METRIC).max().orElse(0);
    boolean isOut = waited >= ConnectionCheck.PATIENCE.toMillis();
    if (isOut != catalogIsOut) {
      catalogIsOut = isOut;
      terminal.note(
          isOut
              ? "A commit through the catalog at %s has not succeeded in %s seconds. Still trying; see %s"
                  .formatted(
                      ConnectionCheck.address(pipeline.catalog()),
                      ConnectionCheck.PATIENCE.toSeconds(),
                      log)
              : "The commit is no longer waiting.");
    }
  }

  @Override
  public void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }

  private void lookAtDecoding() {
    if (gauges.values("", TopicSource.WAITING_METRIC).anyMatch(waiting -> waiting > 0)
        != decodingWaits) {
      decodingWaits = !decodingWaits;
      terminal.note(
          decodingWaits
              ? "Waiting for the schema registry or the catalog. Nothing is lost; see " + log
              : "Decoding goes on.");
    }
  }

  private void lookAtBroker() {
    if (probe != null && probe.isDone()) {
      if (probe.isCompletedExceptionally() != brokerIsOut) {
        brokerIsOut = !brokerIsOut;
        terminal.note(
            (brokerIsOut
                    ? "Cannot reach the Kafka broker at %s. Still trying."
                    : "The Kafka broker at %s is back.")
                .formatted(pipeline.brokers()));
      }
      probe = null;
    }
    if (admin != null
        && probe == null
        && System.nanoTime() - probedAt >= BETWEEN_PROBES.toNanos()) {
      probedAt = System.nanoTime();
      var options =
          new DescribeClusterOptions().timeoutMs((int) ConnectionCheck.PATIENCE.toMillis());
      probe = admin.describeCluster(options).clusterId();
    }
  }
}
