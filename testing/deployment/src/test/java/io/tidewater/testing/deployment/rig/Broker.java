package io.tidewater.testing.deployment.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.EligibleLeaderReplicasVersion;

/** A Kafka broker in this JVM. It keeps records for ever and creates no topic by itself. */
public final class Broker implements AutoCloseable {
  private final String address = "127.0.0.1:" + Ports.free();
  private final String securedAddress = "127.0.0.1:" + Ports.free();
  private final KafkaConfig config;
  private final Admin admin;
  private KafkaRaftServer server;

  public static Broker start(Path folder) throws Exception {
    return start(folder, "PLAINTEXT", Map.of());
  }

  /**
   * Starts a broker whose second listener, {@code SECURED}, speaks a protocol such as SASL_SSL.
   *
   * @param extra server properties, such as {@code listener.name.secured.plain.sasl.jaas.config}
   */
  public static Broker start(Path folder, String protocol, Map<String, String> extra)
      throws Exception {
    return new Broker(folder, protocol, extra);
  }

  private Broker(Path folder, String protocol, Map<String, String> extra) throws Exception {
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setNodeId(1)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName("CONTROLLER")
        .setMetadataLogDirectory(folder.toString())
        .addDirectory(folder.toString())
        // The only replica must stay electable after an unclean stop.
        .setFeatureLevel(EligibleLeaderReplicasVersion.FEATURE_NAME, (short) 0)
        .run();
    Map<String, Object> settings = settings(folder, protocol);
    settings.putAll(extra);
    config = new KafkaConfig(settings, false);
    bringBack();
    admin = Admin.create(Map.<String, Object>of("bootstrap.servers", address));
  }

  /** The listener without authentication or TLS. */
  public String address() {
    return address;
  }

  public String securedAddress() {
    return securedAddress;
  }

  /** A shared client, which the broker closes. */
  public Admin admin() {
    return admin;
  }

  public void createTopic(String name, int partitions) throws Exception {
    admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1))).all().get();
  }

  /** A new client, which the caller closes. */
  public KafkaProducer<String, String> producer() {
    // An idempotent producer whose first batch meets a topic that is still starting can stall.
    Map<String, Object> settings =
        Map.of("bootstrap.servers", address, "max.in.flight.requests.per.connection", 1);
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  /** Stops the server. Its records stay. */
  public void cut() {
    server.shutdown();
    server.awaitShutdown();
  }

  /**
   * Waits for its last session to run out, so start it with a short {@code
   * broker.session.timeout.ms}.
   */
  public void bringBack() {
    server = new KafkaRaftServer(config, Time.SYSTEM);
    server.startup();
  }

  @Override
  public void close() {
    admin.close();
    cut();
  }

  private Map<String, Object> settings(Path folder, String protocol) {
    String controller = "127.0.0.1:" + Ports.free();
    String listeners = "PLAINTEXT://" + address + ",SECURED://" + securedAddress;
    Map<String, Object> settings = new HashMap<>();
    settings.put("node.id", 1);
    settings.put("process.roles", "broker,controller");
    settings.put("listeners", listeners + ",CONTROLLER://" + controller);
    settings.put("advertised.listeners", listeners);
    settings.put(
        "listener.security.protocol.map",
        "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURED:" + protocol);
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put("controller.quorum.voters", "1@" + controller);
    settings.put("log.dirs", List.of(folder.toString()));
    settings.put("metric.reporters", "");
    settings.put("auto.create.topics.enable", false);
    settings.put("log.retention.ms", -1L);
    settings.put("offsets.topic.num.partitions", 1);
    settings.put("offsets.topic.replication.factor", "1");
    settings.put("transaction.state.log.num.partitions", 1);
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", 1);
    settings.put("group.initial.rebalance.delay.ms", 0);
    settings.put("broker.heartbeat.interval.ms", 200);
    settings.put("broker.session.timeout.ms", Integer.MAX_VALUE);
    settings.put("controlled.shutdown.enable", false);
    settings.put("metadata.max.idle.interval.ms", 0);
    settings.put("num.network.threads", 1);
    settings.put("num.io.threads", 2);
    settings.put("background.threads", 2);
    settings.put("log.cleaner.dedupe.buffer.size", 4L << 20);
    return settings;
  }
}
