package io.tidewater.operators.kafka;

import java.io.Serializable;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * How to reach a Kafka cluster. The user's properties go to every client, except where one would
 * let a record be lost, skipped or read uncommitted.
 */
public final class KafkaAccess implements Serializable {
  private static final long serialVersionUID = 1L;

  // Below the 100 MiB at which a broker drops the connection without saying why.
  private static final int MAX_REQUEST_BYTES = 64 << 20;

  private final String brokers;
  private final SerializableSupplier<Map<String, String>> properties;

  /** Takes the comma-separated bootstrap servers of a cluster that needs no login. */
  public KafkaAccess(String brokers) {
    this(brokers, Map.of());
  }

  /** Takes the bootstrap servers, and properties for every client such as those of SASL and TLS. */
  public KafkaAccess(String brokers, Map<String, String> properties) {
    this(brokers, always(Map.copyOf(properties)));
  }

  /**
   * The same, but each process asks for the properties whenever it makes a client. Credentials then
   * need not be in the job graph.
   */
  public KafkaAccess(String brokers, SerializableSupplier<Map<String, String>> properties) {
    requireGiven(brokers);
    this.brokers = brokers;
    this.properties = properties;
  }

  private KafkaAccess() {
    this.brokers = "";
    this.properties = always(Map.of());
  }

  /** For work that is wired like a job but reads no topic. It fails when a client is asked for. */
  public static KafkaAccess withoutBrokers() {
    return new KafkaAccess();
  }

  /** The bootstrap servers. */
  public String brokers() {
    return brokers;
  }

  /** A new admin client, which the caller must close. */
  public Admin admin() {
    return Admin.create(common());
  }

  /** For a consumer of bytes that reads committed records only and never moves by itself. */
  public Properties consumerProperties() {
    Properties result = common();
    result.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class.getName());
    result.put(
        ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class.getName());
    result.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    result.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
    result.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    result.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
    return result;
  }

  /**
   * For a producer of bytes that waits for all replicas and uses no transactions. It is idempotent
   * unless the user says otherwise.
   */
  public Properties producerProperties() {
    Properties result = common();
    result.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class.getName());
    result.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class.getName());
    result.put(ProducerConfig.ACKS_CONFIG, "all");
    result.putIfAbsent(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, "true");
    result.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
    result.putIfAbsent(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, String.valueOf(MAX_REQUEST_BYTES));
    result.putIfAbsent(ProducerConfig.BUFFER_MEMORY_CONFIG, String.valueOf(MAX_REQUEST_BYTES));
    // A new partition takes any first sequence number, so a second request could overtake.
    result.putIfAbsent(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, "1");
    return result;
  }

  private static SerializableSupplier<Map<String, String>> always(Map<String, String> properties) {
    return () -> properties;
  }

  private static void requireGiven(String brokers) {
    if (brokers.isBlank()) {
      throw new IllegalArgumentException("No Kafka brokers were given");
    }
  }

  private Properties common() {
    requireGiven(brokers);
    Properties result = new Properties();
    result.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, "false");
    result.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");
    result.putAll(properties.get());
    result.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, brokers);
    if (result.getProperty(SaslConfigs.SASL_MECHANISM, "").matches("SCRAM-.*|OAUTHBEARER")) {
      SaslMechanisms.install();
    }
    requireReadableLogin(result);
    return result;
  }

  /** Kafka's own error quotes the text that it could not read, which is often the password. */
  private static void requireReadableLogin(Properties client) {
    String login = client.getProperty(SaslConfigs.SASL_JAAS_CONFIG);
    String protocol = client.getProperty(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, "");
    if (login == null
        || !protocol.strip().toUpperCase(Locale.ROOT).startsWith("SASL")
        // With these, Kafka fills in the text later.
        || client.containsKey(AbstractConfig.CONFIG_PROVIDERS_CONFIG)) {
      return;
    }
    try {
      var unused =
          JaasContext.loadClientContext(Map.of(SaslConfigs.SASL_JAAS_CONFIG, new Password(login)));
    } catch (IllegalArgumentException | KafkaException quoting) {
      throw new TopicException(
          "Kafka cannot read sasl.jaas.config. It takes one login module that is allowed, `required`, options such as password=\"...\", and a semicolon. In a value, write \" and \\ with a backslash in front.",
          null);
    }
  }

  // The properties may hold secrets.
  @Override
  public String toString() {
    return "Kafka at " + brokers;
  }
}
