package io.tidewater.broker;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kafka.server.KafkaConfig;

/** The configuration of a single Kafka node that is both broker and controller. */
final class BrokerSettings {
  static final int NODE_ID = 1;
  static final String HOST = "127.0.0.1";
  static final String CONTROLLER_LISTENER = "CONTROLLER";

  private BrokerSettings() {}

  static KafkaConfig of(Path data, int port, int controllerPort, Map<String, String> extra) {
    Map<String, Object> settings = new HashMap<>();
    String listener = "PLAINTEXT://" + HOST + ":" + port;
    String controller = HOST + ":" + controllerPort;
    settings.put("node.id", NODE_ID);
    settings.put("process.roles", "broker,controller");
    settings.put("listeners", listener + "," + CONTROLLER_LISTENER + "://" + controller);
    settings.put("advertised.listeners", listener);
    settings.put("controller.listener.names", CONTROLLER_LISTENER);
    settings.put("controller.quorum.voters", NODE_ID + "@" + controller);
    // As a list, because text would be split at the commas of the path.
    settings.put("log.dirs", List.of(data.toString()));
    settings.put("metric.reporters", "");

    settings.put("auto.create.topics.enable", false);
    settings.put("log.retention.ms", -1L);
    settings.put("log.message.timestamp.after.max.ms", Long.MAX_VALUE);

    settings.put("offsets.topic.num.partitions", 1);
    settings.put("offsets.topic.replication.factor", "1");
    settings.put("transaction.state.log.num.partitions", 1);
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", 1);
    settings.put("group.initial.rebalance.delay.ms", 0);

    // Each step of starting waits for a heartbeat. A missed one means nothing with a single node.
    settings.put("broker.heartbeat.interval.ms", 200);
    settings.put("broker.session.timeout.ms", Integer.MAX_VALUE);
    settings.put("controlled.shutdown.enable", false);
    settings.put("metadata.max.idle.interval.ms", 0);
    settings.put("server.max.startup.time.ms", 600_000L);

    settings.put("num.network.threads", 2);
    settings.put("num.io.threads", 4);
    settings.put("background.threads", 2);
    settings.put("log.cleaner.dedupe.buffer.size", 4L << 20);
    settings.putAll(extra);
    return new KafkaConfig(settings, false);
  }
}
