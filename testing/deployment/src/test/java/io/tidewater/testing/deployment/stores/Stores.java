package io.tidewater.testing.deployment.stores;

import io.tidewater.testing.deployment.rig.Broker;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.ObjectStore;
import io.tidewater.testing.deployment.rig.Ports;
import io.tidewater.testing.deployment.rig.RestCatalog;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Tools;
import jakarta.servlet.Filter;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.apache.kafka.common.utils.Utils;

/** Every kind of store, each behind its secrets, and a Flink cluster that is given those. */
final class Stores implements AutoCloseable {
  static final String INLINE = "the secret that was written inline";

  final Secrets secrets = new Secrets();
  final String inlineSecret = secrets.make(INLINE);
  final ExpiringKeys keys = new ExpiringKeys(secrets.make("the vended S3 key"));
  final Path folder;
  final Path secretFiles;
  final Postgres postgres;
  final Broker broker;
  final ObjectStore store;
  final StoreFront front;
  final RestCatalog catalog;
  final FlinkCluster cluster;
  private final Deque<AutoCloseable> started = new ArrayDeque<>();

  Stores(Path folder) throws Exception {
    // A skip must come from this thread, and before anything has started.
    Tools.weed();
    Tools.flink();
    Tools.postgresql();
    this.folder = folder;
    secretFiles = Files.createDirectories(folder.resolve("secrets"));
    Map<String, String> environment = new HashMap<>();
    for (String name :
        List.of(
            "CATALOG_SECRET",
            "S3_ACCESS_KEY",
            "S3_SECRET_KEY",
            "TRUSTSTORE_PASSWORD",
            "TIDEWATER_SECRET")) {
      environment.put(name, secrets.make(name));
    }
    Map<String, String> s3Keys = new HashMap<>(keys.all());
    s3Keys.put(environment.get("S3_ACCESS_KEY"), environment.get("S3_SECRET_KEY"));
    try {
      var startingStore = start(() -> ObjectStore.start(folder.resolve("s3"), s3Keys));
      var startingCluster = start(() -> startCluster(environment));
      postgres =
          own(
              new Postgres(
                  folder.resolve("postgres.log"),
                  writeSecret("database-password", "the first database password")));
      broker =
          own(
              SecuredKafka.start(
                  folder.resolve("broker"),
                  secretFiles.resolve("truststore.p12"),
                  environment.get("TRUSTSTORE_PASSWORD")));
      SecuredKafka.admit(broker, "payments", writeSecret("kafka-password", "the Kafka password"));
      store = startingStore.get();
      front = own(new StoreFront(URI.create(store.endpoint()), keys));
      Filter gate =
          new TokenGate(
              Set.of(environment.get("CATALOG_SECRET"), inlineSecret),
              secrets.make("the catalog's token"));
      catalog =
          own(
              RestCatalog.start(
                  folder.resolve("catalog"),
                  store,
                  backend -> keys.vendedBy(backend, front.endpoint()),
                  new Filter[] {gate}));
      cluster = startingCluster.get();
    } catch (Exception | AssertionError e) {
      close();
      throw e;
    }
  }

  /** Puts a new secret into a file, as {@code echo} would. */
  String writeSecret(String file, String name) throws IOException {
    return write(file, secrets.make(name));
  }

  String write(String file, String secret) throws IOException {
    Path next = Files.writeString(secretFiles.resolve("next"), secret + "\n");
    Files.move(next, secretFiles.resolve(file), StandardCopyOption.ATOMIC_MOVE);
    return secret;
  }

  <T extends AutoCloseable> T own(T part) {
    synchronized (started) {
      started.push(part);
    }
    return part;
  }

  @Override
  public void close() {
    synchronized (started) {
      // The server waits for its sessions to end.
      started.stream()
          .filter(FlinkCluster.class::isInstance)
          .forEach(part -> Utils.closeQuietly(part, "Flink"));
      while (!started.isEmpty()) {
        Utils.closeQuietly(started.pop(), "a store");
      }
    }
  }

  /** With high availability, for only then does Flink store a job's graph. */
  private FlinkCluster startCluster(Map<String, String> environment) throws IOException {
    int port = Ports.free();
    Path settings =
        Files.writeString(
            folder.resolve("zoo.cfg"),
            "clientPortAddress=127.0.0.1\nclientPort=%s\ndataDir=%s\nadmin.enableServer=false\n"
                .formatted(port, folder.resolve("zookeeper")));
    own(
        new Shell(folder)
            .start(
                folder.resolve("zookeeper.log"),
                Path.of(System.getProperty("java.home"), "bin/java"),
                List.of(
                    "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", Tools.flink() + "/lib/*"),
                "org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain",
                settings));
    return own(
        FlinkCluster.in(folder.resolve("flink"))
            .environment(environment)
            .option("high-availability.type", "zookeeper")
            .option("high-availability.zookeeper.quorum", "127.0.0.1:" + port)
            .option("high-availability.storageDir", "file:" + folder.resolve("ha"))
            // What TaskManagers are sent of a job then goes through files too.
            .option("blob.offload.minsize", "0")
            .option("execution.checkpointing.dir", "file:" + folder.resolve("checkpoints"))
            .option("execution.checkpointing.num-retained", "5")
            .option("execution.checkpointing.savepoint-dir", "file:" + folder.resolve("savepoints"))
            .option("jobmanager.memory.jvm-metaspace.size", "400m")
            .option("taskmanager.memory.jvm-metaspace.size", "400m")
            .session());
  }

  private <T extends AutoCloseable> FutureTask<T> start(Callable<T> part) {
    FutureTask<T> starting = new FutureTask<>(() -> own(part.call()));
    new Thread(starting).start();
    return starting;
  }
}
