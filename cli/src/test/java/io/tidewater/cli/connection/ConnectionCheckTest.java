package io.tidewater.cli.connection;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.table.access.Outages;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

class ConnectionCheckTest {
  private final ConnectionCheck reach = new ConnectionCheck(Duration.ofSeconds(1));

  @Test
  void namesWhatRefusesConnections() throws IOException {
    int port;
    try (ServerSocket closed = listen()) {
      port = closed.getLocalPort();
    }
    assertBothUnreachable("127.0.0.1:" + port);
  }

  @Test
  void namesWhatNeverAnswers() throws IOException {
    try (ServerSocket silent = listen()) {
      assertBothUnreachable("127.0.0.1:" + silent.getLocalPort());
    }
  }

  @Test
  void namesABrokerAddressThatIsMalformed() {
    assertThatThrownBy(() -> reach.broker(new KafkaAccess("127.0.0.1", Map.of())))
        .isInstanceOf(CommandException.class)
        .hasMessageContaining("Invalid url")
        .matches(failure -> !Outages.isKnownOutage(failure));
  }

  @Test
  void givesUpOnAnOpenCatalogThatFallsSilent() {
    var answer = new CompletableFuture<String>();
    try {
      assertThatThrownBy(() -> reach.answer(Map.of("uri", "thrift://127.0.0.1"), answer::join))
          .hasMessageContaining("no answer in 1 seconds")
          .matches(Outages::isKnownOutage);
    } finally {
      answer.complete("late");
    }
  }

  private void assertBothUnreachable(String address) {
    assertThatThrownBy(() -> reach.broker(new KafkaAccess(address, Map.of())))
        .isInstanceOf(CommandException.class)
        .hasMessageStartingWith("Cannot reach the Kafka broker at " + address)
        .matches(Outages::isKnownOutage);
    for (String user : new String[] {"", "me:hunter2@"}) {
      var rest = Map.of("type", "rest", "uri", "http://" + user + address + "/api?token=hunter2");
      assertThatThrownBy(() -> reach.catalog(rest, TableIdentifier.of("shop", "orders")))
          .isInstanceOf(CommandException.class)
          .hasMessageStartingWith("Cannot reach the catalog at http://" + address + "/api:")
          .hasMessageNotContaining("hunter2")
          .matches(Outages::isKnownOutage);
    }
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 50, InetAddress.getAllByName("127.0.0.1")[0]);
  }
}
