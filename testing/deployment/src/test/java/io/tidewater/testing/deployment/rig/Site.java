package io.tidewater.testing.deployment.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * All that a pipeline needs: a broker with the topic {@code orders}, S3, a REST catalog, a producer
 * and a pipeline file. Flink comes with {@link #startSession}. The site closes what it started.
 */
public final class Site implements AutoCloseable {
  public static final String NAME = "orders";
  public static final String TABLE = "shop.orders";
  public static final int PARTITIONS = 3;
  public static final String CHECKPOINTS = "s3://" + ObjectStore.BUCKET + "/checkpoints";
  public static final String SAVEPOINTS = "s3://" + ObjectStore.BUCKET + "/savepoints";

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final Path folder;
  private final Broker broker;
  private final ObjectStore store;
  private final RestCatalog catalog;
  private final Orders orders;
  private @Nullable FlinkCluster cluster;
  private int clusters;

  /** Starts all but Flink. No record is sent until {@link #orders} is told to. */
  public static Site start(Path folder) throws Exception {
    return start(folder, Map.of());
  }

  /** The same, with more settings for the broker. */
  public static Site start(Path folder, Map<String, String> ofBroker) throws Exception {
    // A skip must come from this thread, and before anything has started.
    Tools.weed();
    Tools.flink();
    return new Site(folder, ofBroker);
  }

  private Site(Path folder, Map<String, String> ofBroker) throws Exception {
    this.folder = Files.createDirectories(folder);
    var startingStore = new FutureTask<>(() -> ObjectStore.start(folder.resolve("s3")));
    new Thread(startingStore).start();
    broker = own(Broker.start(folder.resolve("broker"), "PLAINTEXT", ofBroker));
    broker.createTopic(NAME, PARTITIONS);
    store = own(startingStore.get());
    catalog = own(RestCatalog.start(folder.resolve("catalog"), store));
    orders = own(new Orders(broker, NAME, PARTITIONS));
    Files.writeString(pipeline(), pipelineText(NAME));
  }

  public Path folder() {
    return folder;
  }

  public Broker broker() {
    return broker;
  }

  public ObjectStore store() {
    return store;
  }

  public RestCatalog catalog() {
    return catalog;
  }

  public Orders orders() {
    return orders;
  }

  /** The file that {@code $PIPELINE} names. A test may rewrite it. */
  public Path pipeline() {
    return folder.resolve("orders.yaml");
  }

  /**
   * An upsert of {@link Orders} from the topic {@code <name>} into {@code shop.<name>}, with no
   * column for their {@code city}.
   */
  public String pipelineText(String name) {
    return """
        name: %1$s
        job: upsert
        source:
          topics: [%1$s]
          brokers: %2$s
        columns:
          order_id: string
          revision: long
          status: string
          amount: decimal(12,2)
          updated_at: timestamptz
        event-time:
          column: updated_at
          out-of-orderness: 3s
        upsert:
          key: [order_id]
          order-by: [revision]
          delete-when: {field: status, equals: cancelled}
        table:
          name: shop.%1$s
        catalog: %3$s
        checkpoint-interval: 2s
        """
        .formatted(name, broker.address(), Json.write(catalog.properties()));
  }

  /** Writes the file of the view {@code shop.<name>}, which counts the orders by their status. */
  public Path writeView(String name, String lastLine) throws IOException {
    return Files.writeString(
        folder.resolve(name + ".yaml"),
        """
        name: %1$s
        job: view
        view: {query: "SELECT status, COUNT(*) AS n FROM shop.orders GROUP BY status"}
        table: {name: shop.%1$s}
        catalog: %2$s
        checkpoint-interval: 500ms
        %3$s
        """
            .formatted(name, Json.write(catalog.properties()), lastLine));
  }

  /** Replaces text that the pipeline file must have. */
  public void editPipeline(String text, String replacement) throws IOException {
    String before = Files.readString(pipeline());
    assertThat(before).contains(text);
    Files.writeString(pipeline(), before.replace(text, replacement));
  }

  /** A new cluster's setup, with checkpoints and savepoints on S3. */
  public FlinkSetup flink() {
    return FlinkCluster.in(folder.resolve("flink-" + ++clusters))
        .options(store.flinkOptions())
        .option("execution.checkpointing.dir", CHECKPOINTS)
        .option("execution.checkpointing.savepoint-dir", SAVEPOINTS)
        .environment(store.environment());
  }

  public FlinkCluster startSession() throws IOException {
    return startSession(flink());
  }

  public FlinkCluster startSession(FlinkSetup setup) throws IOException {
    cluster = own(setup.session());
    return cluster;
  }

  public FlinkCluster startApplication(FlinkSetup setup, List<String> arguments)
      throws IOException {
    cluster = own(setup.application(arguments));
    return cluster;
  }

  /** The cluster that was started last. */
  public FlinkCluster cluster() {
    assertThat(cluster).as("a cluster that was started").isNotNull();
    return cluster;
  }

  /** A shell with the runbooks' variables, {@code tidewater}, and the cluster's {@code flink}. */
  public Shell shell() {
    return (cluster != null ? cluster.shell() : new Shell(folder).with(store.environment()))
        .withPath(Artifacts.command().getParent())
        .with("TIDEWATER_JAVA_OPTS", Shell.QUICK_START)
        .with(Map.of("NAME", NAME, "SAVEPOINTS", SAVEPOINTS, "PARALLELISM", "1"))
        .with("PIPELINE", pipeline())
        .with("JAR", Artifacts.jar());
  }

  /** Runs a command on the pipeline file, as in {@code tidewater("audit", "--json")}. */
  public Shell.Result tidewater(String command, Object... options) {
    return shell().run("tidewater", command, pipeline(), List.of(options));
  }

  public List<JsonNode> scan() {
    return Json.lines(tidewater("scan").ok().out());
  }

  /** The live job's count of records read, by a table's last commit. It starts no process. */
  public long committed(String table) {
    var properties = catalog.table(table).properties();
    return Long.parseLong(properties.getOrDefault("tidewater.progress.live.count.read", "0"));
  }

  /** Waits until the table has all the records that {@link #orders} has sent by now. */
  public void awaitCaughtUp() {
    long sent = orders.sent();
    cluster().await(sent + " records in " + TABLE, () -> committed(TABLE) >= sent);
  }

  @Override
  public void close() {
    while (!started.isEmpty()) {
      Utils.closeQuietly(started.pop(), "a part of the site");
    }
  }

  private <T extends AutoCloseable> T own(T part) {
    started.push(part);
    return part;
  }
}
