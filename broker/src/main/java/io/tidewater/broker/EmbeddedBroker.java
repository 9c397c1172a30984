package io.tidewater.broker;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.Server;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.errors.BrokerIdNotRegisteredException;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.controller.Controller;
import org.apache.kafka.controller.ControllerRequestContext;
import org.apache.kafka.raft.QuorumConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Kafka broker in this JVM, on free loopback ports. It is put together from the parts of {@link
 * KafkaRaftServer}, which leaves no room for a step between the controller's start and the
 * broker's.
 */
public final class EmbeddedBroker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedBroker.class);
  private static final Duration ELECTED_WITHIN = Duration.ofMinutes(2);
  private static final int BACKLOG = 128;

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private int port;

  private EmbeddedBroker() {}

  /**
   * Starts a broker and waits until it serves. No other may be using the directory.
   *
   * @param data where it keeps its topics; created on first use, and must not exist before that
   * @param extraSettings broker settings that override the built-in ones
   */
  public static EmbeddedBroker start(Path data, Map<String, String> extraSettings)
      throws IOException {
    var broker = new EmbeddedBroker();
    try {
      BrokerStorage.formatIfMissing(data);
      broker.startServers(data, extraSettings);
      return broker;
    } catch (Exception e) {
      broker.close();
      throw new IOException(
          "The embedded broker could not start in " + data + ": " + e.getMessage(), e);
    }
  }

  /** The host and port for clients. */
  public String address() {
    return BrokerSettings.HOST + ":" + port;
  }

  @Override
  public void close() {
    while (!started.isEmpty()) {
      Utils.closeQuietly(started.pop(), "the embedded broker");
    }
  }

  private void startServers(Path data, Map<String, String> extraSettings) throws Exception {
    // Kafka gets the sockets bound, so that no other process can take a port in between.
    ServerSocketChannel clients = listen();
    ServerSocketChannel quorum = listen();
    port = clients.socket().getLocalPort();
    KafkaConfig config =
        BrokerSettings.of(data, port, quorum.socket().getLocalPort(), extraSettings);
    var storage = KafkaRaftServer.initializeLogDirs(config, LOG, "");
    var shared =
        new SharedServer(
            config,
            storage._1(),
            Time.SYSTEM,
            Server.initializeMetrics(config, Time.SYSTEM, storage._1().clusterId().orElseThrow()),
            CompletableFuture.completedFuture(
                QuorumConfig.parseVoterConnections(config.quorumConfig().voters())),
            QuorumConfig.parseBootstrapServers(config.quorumConfig().bootstrapServers()),
            new StandardFaultHandlerFactory(),
            (listener, address, backlog, bufferSize) ->
                listener.equals(BrokerSettings.CONTROLLER_LISTENER) ? quorum : clients);

    var controller = new ControllerServer(shared, KafkaRaftServer.configSchema(), storage._2());
    started.push(controller::shutdown);
    controller.startup();
    forgetLastRegistration(controller.controller());

    var broker = new BrokerServer(shared);
    started.push(broker::shutdown);
    broker.startup();
  }

  private ServerSocketChannel listen() throws IOException {
    ServerSocketChannel channel = ServerSocketChannel.open();
    started.push(channel);
    var anyPort = new InetSocketAddress(InetAddress.getAllByName(BrokerSettings.HOST)[0], 0);
    channel.bind(anyPort, BACKLOG).configureBlocking(false);
    return channel;
  }

  // The controller would refuse the broker until the session of its last life had run out.
  private static void forgetLastRegistration(Controller controller)
      throws InterruptedException, ExecutionException {
    long deadline = System.nanoTime() + ELECTED_WITHIN.toNanos();
    while (!controller.isActive() && System.nanoTime() - deadline < 0) {
      Thread.sleep(10);
    }
    var context =
        new ControllerRequestContext(
            new RequestHeaderData(), KafkaPrincipal.ANONYMOUS, OptionalLong.empty());
    try {
      controller.unregisterBroker(context, BrokerSettings.NODE_ID).get();
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof BrokerIdNotRegisteredException)) {
        throw e;
      }
    }
  }
}
