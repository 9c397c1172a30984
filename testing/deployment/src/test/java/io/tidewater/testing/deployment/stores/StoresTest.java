package io.tidewater.testing.deployment.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Child;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.ObjectStore;
import io.tidewater.testing.deployment.rig.Orders;
import io.tidewater.testing.deployment.rig.Ports;
import io.tidewater.testing.deployment.rig.Shell;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;

/**
 * Two pipelines on one session cluster: {@code payments} on PostgreSQL and a secured broker, and
 * {@code orders} on a REST catalog that hands out S3's keys. Each test goes on from the last, and
 * the last searches all that they left for secrets.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("soak")
class StoresTest {
  private static final String TABLE = "shop.orders";
  private static final String DATA = "warehouse/shop/orders/data/";
  private static final String READ = "tidewater.progress.live.count.read";
  private static final int BATCH = 100;
  private static final String KAFKA_REFUSAL = "invalid credentials with SASL mechanism";
  private static final String SUBJECT = "to-be-erased";

  private final Map<String, byte[]> printed = new ConcurrentHashMap<>();
  private final Map<String, byte[]> pages = new TreeMap<>();
  private final Map<String, byte[]> stored = new TreeMap<>();
  private Stores stores;
  private FlinkCluster cluster;
  private PipelineFiles files;
  private Path payments;
  private Path orders;
  private Orders paymentEvents;
  private Orders orderEvents;
  private String paymentsJob;
  private String ordersJob;
  private int firstKey;
  private Snapshot firstSnapshot;

  @BeforeAll
  void submit(@TempDir Path folder) throws Exception {
    stores = new Stores(folder);
    cluster = stores.cluster;
    files = new PipelineFiles(stores);
    payments = files.write("payments", files.payments());
    orders = files.write("orders", files.orders());
    paymentEvents = events("payments");
    orderEvents = events("orders");
    try (var producer = stores.broker.producer()) {
      var order =
          new Orders.Order(
              SUBJECT,
              1,
              "new",
              BigDecimal.TEN,
              "oslo",
              Instant.now().truncatedTo(ChronoUnit.MILLIS));
      producer.send(new ProducerRecord<>("orders", SUBJECT, order.json())).get();
    }
    for (String name : List.of("old-orphan.bin", "new-orphan.bin")) {
      stores
          .store
          .client()
          .putObject(
              put -> put.bucket(ObjectStore.BUCKET).key(DATA + name), RequestBody.fromString("x"));
    }
    var submitting = meanwhile(() -> flink("run", payments).ok());
    flink("run", orders, "--no-maintain").ok();
    submitting.get();
    paymentsJob = cluster.awaitJob("payments", "RUNNING");
    ordersJob = cluster.awaitJob("orders", "RUNNING");
    awaitOrders();
    firstKey = stores.keys.newest();
    firstSnapshot = table().currentSnapshot();
    Path inline =
        files.write("inline", files.orders().replace("${CATALOG_SECRET}", stores.inlineSecret));
    assertThat(flink("maintain", inline).all()).contains("has a secret written in the file");
    flink("maintain", orders).ok();
    cluster.awaitJob("orders maintain", "RUNNING");
  }

  @AfterAll
  void stop() {
    if (stores != null) {
      stores.close();
    }
  }

  @Test
  @Order(1)
  void aJobOutlivesItsDatabaseSessionsAndItsPassword() throws Exception {
    awaitPayments();
    stores.postgres.endSessions();
    awaitPayments();
    assertThat(cluster.logs()).doesNotContain("Could not refresh shop.payments");

    String next = stores.secrets.make("the second database password");
    stores.postgres.changePassword(next);
    stores.postgres.endSessions();
    paymentEvents.send(BATCH);
    cluster.await(
        "a refusal",
        () -> failedRefreshes() > 0 && cluster.logs().contains("password authentication failed"));
    stores.write("database-password", next);
    awaitPayments();
    long failed = failedRefreshes();
    awaitPayments();
    assertThat(failedRefreshes())
        .as("the writer's failures to reach the catalog")
        .isEqualTo(failed);
    assertThat(cluster.failures(paymentsJob)).isEmpty();
  }

  @Test
  @Order(2)
  void upkeepWorksBesideTheJobThroughTheRestCatalog() {
    cluster.await(
        "a compaction",
        () -> {
          awaitOrders();
          return stores.store.list(DATA).stream().anyMatch(key -> key.contains("/twc1-"));
        });
    cluster.await("its commit", () -> cluster.logs().contains(TABLE + ": rewrote"));
    cluster.await(
        "an expiry to delete its files",
        () -> !table().io().newInputFile(firstSnapshot.manifestListLocation()).exists());
    cluster.await("the orphan's deletion", () -> stores.store.list(DATA + "old-").isEmpty());
    assertThat(stores.store.list(DATA + "new-")).hasSize(1);
  }

  @Test
  @Order(3)
  void anErasureIsProvedBesideTheJob() throws Exception {
    // The snapshots that an audit reads and a rollback names must stay.
    table().updateProperties().set(TableProperties.MIN_SNAPSHOTS_TO_KEEP, "1000").commit();
    var audit = meanwhile(() -> assertAuditIsClean(payments));
    orderEvents.flow();
    JsonNode receipt =
        Json.read(
            tidewater("erase", orders, "--column", "order_id", "--value", SUBJECT).ok().out());
    orderEvents.pause();
    assertThat(receipt.at("/proof/passed").asBoolean()).isTrue();
    assertThat(receipt.at("/proof/files_decoded").asInt()).isPositive();
    assertThat(receipt.at("/removed/rows").asInt()).isOne();
    audit.get();
  }

  @Test
  @Order(4)
  void theJobOutlivesTheKeysThatTheCatalogHandedOut() {
    cluster.await("the first keys' expiry", () -> stores.keys.hasExpired(firstKey));
    awaitOrders();
    assertThat(cluster.failures(ordersJob)).isEmpty();
    assertThat(stores.front.refusals()).isZero();
    try (S3FileIO expired = new S3FileIO()) {
      expired.initialize(stores.keys.properties(firstKey, stores.front.endpoint()));
      assertThatThrownBy(() -> expired.listPrefix(table().location()).iterator().hasNext())
          .hasMessageContaining("Expired");
    }
  }

  @Test
  @Order(5)
  void aRollbackIsReadAgain() throws Exception {
    Snapshot target = table().currentSnapshot();
    awaitOrders();
    cluster.cancel(ordersJob);
    var status = meanwhile(() -> tidewater("status", payments).ok());
    tidewater("rollback", orders, "--to-snapshot", target.snapshotId()).ok();
    assertThat(table().properties()).containsEntry(READ, target.summary().get(READ));
    flink("run", orders, "--no-maintain", "--from-table").ok();
    ordersJob = cluster.awaitJob("orders", "RUNNING");
    awaitOrders();
    assertAuditIsClean(orders);
    status.get();
  }

  @Test
  @Order(6)
  void faultsOfConnectingAreNamed() throws Exception {
    cluster.request("POST", "/jobs/" + paymentsJob + "/savepoints", "{}");
    cluster.await(
        "a savepoint",
        () ->
            cluster
                .get("/jobs/" + paymentsJob + "/checkpoints")
                .at("/latest/savepoint")
                .isObject());
    String inUri =
        files
            .payments()
            .replace(
                stores.postgres.address() + "/iceberg",
                "127.0.0.1:" + Ports.free() + "/iceberg?password=${IN_URI}");
    Shell withPassword = shell().with("IN_URI", stores.secrets.make("the password in a URI"));
    var unreachable =
        meanwhile(
            () ->
                keep(
                    withPassword.run(
                        "flink",
                        "run",
                        "-d",
                        Artifacts.jar(),
                        "run",
                        files.write("unreachable", inUri))));
    tidewater("check", payments, "--connect").ok();
    assertThat(unreachable.get().all()).contains("Failed to connect", "Connection refused");

    keepWhatFlinkShows();
    stores.writeSecret("kafka-password", "a wrong Kafka password");
    cluster.taskManagers().forEach(Child::close);
    stores.own(
        cluster
            .shell()
            .start(
                cluster.folder().resolve("log/taskmanager-lacking.out"),
                "env",
                "-u",
                "CATALOG_SECRET",
                "taskmanager.sh",
                "start-foreground"));
    assertThat(tidewater("check", payments, "--connect").all()).contains(KAFKA_REFUSAL);
    Shell withWrongSecret =
        shell().with("CATALOG_SECRET", stores.secrets.make("a wrong OAuth2 secret"));
    assertThat(keep(withWrongSecret.run("tidewater", "status", orders)).all())
        .contains("invalid_client");
    awaitFailure(paymentsJob, KAFKA_REFUSAL);
    awaitFailure(
        ordersJob,
        "the environment variable CATALOG_SECRET is not set, and catalog.credential needs it");
  }

  @Test
  @Order(7)
  void noSecretShows() throws Exception {
    keepWhatFlinkShows();
    assertThat(secretsIn(printed, KAFKA_REFUSAL)).isEmpty();
    assertThat(secretsIn(pages, KAFKA_REFUSAL)).isEmpty();
    assertThat(secretsIn(filesIn("flink/log"), "sasl.jaas.config")).isEmpty();
    assertThat(secretsIn(filesIn("flink/.tidewater"), "invalid_client")).isEmpty();
    assertThat(secretsIn(filesIn("zookeeper"), paymentsJob)).isEmpty();
    assertThat(secretsIn(filesIn("checkpoints"), "payments")).isEmpty();
    assertThat(secretsIn(filesIn("savepoints"), "payments")).isEmpty();
    assertThat(secretsIn(Places.tableMetadata(stores.store), "tidewater.secret-check")).isEmpty();

    assertThat(secretsIn(stored, "S3_SECRET_KEY")).isEmpty();
    assertThat(stored.keySet())
        .anyMatch(file -> file.contains("/submitted"))
        .anyMatch(file -> file.contains("/blob/job_"));
  }

  /** A job that fails takes its graph and some of its pages with it. */
  private void keepWhatFlinkShows() throws Exception {
    String when = "look " + pages.size() + ": ";
    Places.pages(cluster).forEach((path, page) -> pages.put(when + path, page));
    stored.putAll(filesIn("ha"));
  }

  /** By place. The sign shows that the places hold what they are searched for. */
  private Map<String, List<String>> secretsIn(Map<String, byte[]> places, String sign) {
    assertThat(places.values().stream().anyMatch(bytes -> new String(bytes, UTF_8).contains(sign)))
        .as("'%s' in %s", sign, places.keySet())
        .isTrue();
    Map<String, List<String>> found = new TreeMap<>();
    places.forEach((name, bytes) -> found.put(name, stores.secrets.in(bytes)));
    found.values().removeIf(List::isEmpty);
    return found;
  }

  private Map<String, byte[]> filesIn(String folder) throws Exception {
    return Places.files(stores.folder.resolve(folder));
  }

  private Orders events(String topic) throws Exception {
    stores.broker.createTopic(topic, 2);
    return stores.own(new Orders(stores.broker, topic, 2));
  }

  private Table table() {
    return stores.catalog.table(TABLE);
  }

  /** Sends some, and waits for their commit. */
  private void awaitOrders() {
    orderEvents.send(BATCH);
    long sent = orderEvents.sent();
    // The topic also has the subject's record.
    cluster.await(sent + " orders", () -> Long.parseLong(table().properties().get(READ)) > sent);
  }

  private void awaitPayments() {
    paymentEvents.send(BATCH);
    long sent = paymentEvents.sent();
    cluster.await(
        sent + " payments",
        () -> {
          String key =
              stores
                  .postgres
                  .metadataLocation("payments")
                  .replace("s3://" + ObjectStore.BUCKET + "/", "");
          String json =
              stores
                  .store
                  .client()
                  .getObjectAsBytes(get -> get.bucket(ObjectStore.BUCKET).key(key))
                  .asUtf8String();
          return Json.read(json).get("properties").path(READ).asLong() == sent;
        });
  }

  private long failedRefreshes() {
    return cluster
        .logs()
        .lines()
        .filter(line -> line.contains("Could not refresh shop.payments"))
        .count();
  }

  private void awaitFailure(String job, String message) {
    cluster.await(
        message, () -> cluster.failures(job).stream().anyMatch(trace -> trace.contains(message)));
  }

  private JsonNode assertAuditIsClean(Path pipeline) {
    JsonNode audit = Json.read(tidewater("audit", pipeline, "--json").ok().out());
    assertThat(audit.get("clean").asBoolean() && audit.get("complete").asBoolean())
        .as("%s", audit)
        .isTrue();
    assertThat(audit.at("/tables/0/counts/correct").asInt()).isPositive();
    return audit;
  }

  private Shell shell() {
    return cluster
        .shell()
        .withPath(Artifacts.command().getParent())
        .with("TIDEWATER_JAVA_OPTS", Shell.QUICK_START);
  }

  private Shell.Result tidewater(Object... arguments) {
    return keep(shell().run("tidewater", List.of(arguments)));
  }

  /** Each client gets a log of its own, which the next would otherwise replace. */
  private Shell.Result flink(Object... arguments) {
    return keep(
        cluster
            .shell()
            .with("FLINK_IDENT_STRING", System.nanoTime())
            .run("flink", "run", "-d", Artifacts.jar(), List.of(arguments)));
  }

  private Shell.Result keep(Shell.Result result) {
    printed.put(System.nanoTime() + " " + result.command(), result.all().getBytes(UTF_8));
    return result;
  }

  private static <T> FutureTask<T> meanwhile(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    new Thread(task).start();
    return task;
  }
}
