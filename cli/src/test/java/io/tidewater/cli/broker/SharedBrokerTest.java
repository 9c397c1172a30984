package io.tidewater.cli.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.Pipelines;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
@Tag("slow")
class SharedBrokerTest {
  @TempDir Path directory;
  private final ByteArrayOutputStream notes = new ByteArrayOutputStream();
  private Cli cli;
  private SharedBroker shared;
  private Path pipeline;
  private Path input;

  @BeforeEach
  void prepare() throws IOException {
    cli = new Cli(directory.resolve("a b?c#d%e${x},f"));
    shared = new SharedBroker(Home.open(cli.home()), new Terminal(notes, notes));
    pipeline = Pipelines.ingest(directory, "orders", "");
    input = Files.writeString(directory.resolve("input"), "a\nb\n");
  }

  @Test
  void recordsOutliveAKillAndAStopWaitsForBorrowers() throws Exception {
    Path halfFormatted = Files.createDirectories(cli.home().resolve("broker/data.new"));
    Files.writeString(halfFormatted.resolve("meta.properties"), "version=");
    try (CliProcess broker = cli.spawn("broker")) {
      broker.awaitNote("is up");
      cli.run("produce", pipeline, input).exits(0);
      assertThat(cli.run("broker").exits(1).err()).contains("already up", broker.out().strip());
      broker.kill();
    }

    try (CliProcess broker = cli.spawn("broker")) {
      broker.awaitNote("is up");
      try (BrokerLease loan = shared.lease(LeaseTerm.LONG)) {
        assertThat(loan.address()).startsWith("127.0.0.1:").isEqualTo(broker.out().strip());
        cli.run("produce", pipeline, input).exits(0);
        broker.stop();
        broker.awaitNote("Waiting up to");
        assertThat(values(loan)).containsExactly("a", "b", "a", "b");
      }
      assertThat(broker.outcome().exits(0).err().lines()).hasSize(2);
    }
  }

  @Test
  void aLongOwnerLendsOnlyToShortCommands() throws Exception {
    try (BrokerLease owner = shared.lease(LeaseTerm.LONG)) {
      cli.run("produce", pipeline, input).exits(0);

      assertThat(values(owner)).containsExactly("a", "b");
      assertThatThrownBy(() -> shared.lease(LeaseTerm.LONG))
          .hasMessageContaining("start `tidewater broker`");
    }
    assertThat(notes.size()).isZero();
  }

  @Test
  void othersWaitForAShortOwnerAndIgnoreAStaleAddress() throws Exception {
    Files.writeString(cli.home().resolve("broker/address"), "127.0.0.1:0 HOST\n");
    var waiter = new FutureTask<>(() -> shared.lease(LeaseTerm.LONG));
    try (BrokerLease owner = shared.lease(LeaseTerm.SHORT)) {
      assertThat(values(owner)).isEmpty();
      new Thread(waiter).start();
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> notes.toString(UTF_8).contains("Waiting for another command"));
      assertThat(waiter).isNotDone();
    }
    try (BrokerLease next = waiter.get()) {
      assertThat(values(next)).isEmpty();
    }
  }

  private static List<String> values(BrokerLease lease) throws IOException {
    List<String> values = new ArrayList<>();
    TopicReader.read(
        new KafkaAccess(lease.address(), Map.of()),
        "orders",
        record -> values.add(new String(record.value(), UTF_8)));
    return values;
  }
}
