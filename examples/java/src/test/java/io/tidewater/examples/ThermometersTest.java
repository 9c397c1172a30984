package io.tidewater.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.broker.EmbeddedBroker;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.progress.TableProgress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each run is a process of its own, and no run has a checkpoint to restore. */
@Tag("slow")
class ThermometersTest {
  private static final String TOPIC = "temperatures";
  private static final Instant START = Instant.parse("2025-03-03T09:00:00Z");
  private static final long SEED = Long.getLong("seed", 1);

  private record Event(String sensor, int celsius, int second) {
    boolean isMalformed() {
      return celsius < 0;
    }

    boolean isTest() {
      return sensor.startsWith("test-");
    }

    String json() {
      return "{\"sensor\":\"%s\",\"celsius\":%s,\"at\":\"%s\"}"
          .formatted(sensor, isMalformed() ? "\"warm\"" : celsius, START.plusSeconds(second));
    }
  }

  @TempDir Path directory;
  private final Random random = new Random(SEED);
  private final List<Event> sent = new ArrayList<>();
  private final List<Process> processes = new ArrayList<>();
  private EmbeddedBroker broker;
  private KafkaAccess kafka;
  private KafkaProducer<byte[], byte[]> producer;
  private Catalogs.OpenCatalog open;

  @BeforeEach
  void startBroker() throws IOException {
    System.out.println("Replay with -Dseed=" + SEED);
    broker = EmbeddedBroker.start(directory.resolve("broker"), Map.of());
    kafka = new KafkaAccess(broker.address(), Map.of());
    try (var topics = new Topics(kafka)) {
      topics.create(TOPIC, Optional.of(2), Map.of());
    }
    producer = new KafkaProducer<>(kafka.producerProperties());
    open = Catalogs.open(Map.of("type", "hadoop", "warehouse", warehouse()));
  }

  @AfterEach
  void stopAll() {
    processes.forEach(ThermometersTest::kill);
    open.close();
    producer.close();
    broker.close();
  }

  @Test
  void hasEachRecordOnceAfterKillsAndABugInAFunction() throws Exception {
    sendSome();
    Process example = start(RunThermometers.class);
    killWhileItReads(example, Thermometers.TABLE);
    killWhileItReads(start(TwoStreams.class, "sound"), TwoStreams.LOG);

    send(new Event(TwoStreams.BUGGY, 20, sent.size()));
    Process buggy = start(TwoStreams.class, TwoStreams.BUGGY);
    await().atMost(Duration.ofMinutes(2)).until(() -> !buggy.isAlive());
    assertThat(buggy.exitValue()).isNotZero();
    assertThat(log()).contains("The map of column degrees failed on", "a bug in the map");

    // The watermark that the table stores is about an hour past this.
    Event late = new Event("forgotten", 10, -3600);
    send(late);
    sendSome();
    Process last = start(TwoStreams.class, "sound");
    awaitWhileRunning(
        last, () -> read(Thermometers.TABLE) >= sent.size() && read(TwoStreams.LOG) >= sent.size());
    kill(last);

    assertLatestTemperatures();
    assertLog();
    assertThat(values("temperatures.late")).contains(late.json());
  }

  private void assertLatestTemperatures() throws IOException {
    Map<String, String> latest = new HashMap<>();
    sent.stream()
        .filter(event -> !event.isMalformed() && !event.isTest())
        .sorted(Comparator.comparingInt(Event::second))
        .forEach(
            event -> latest.put(event.sensor, event.sensor + " " + (event.celsius * 9.0 / 5 + 32)));
    assertThat(rows(Thermometers.TABLE, "fahrenheit"))
        .containsExactlyInAnyOrderElementsOf(latest.values());
    assertOutcomes(Thermometers.TABLE, "temperatures.dead", Event::isMalformed, Event::isTest);
  }

  private void assertLog() throws IOException {
    Predicate<Event> dead = event -> event.isMalformed() || event.celsius > 35;
    Predicate<Event> filtered = event -> event.celsius == 0;
    assertThat(rows(TwoStreams.LOG, "degrees").stream().sorted().toList())
        .isEqualTo(
            sent.stream()
                .filter(dead.or(filtered).negate())
                .map(event -> event.sensor + " " + event.celsius)
                .sorted()
                .toList());
    assertOutcomes(TwoStreams.LOG, "lab.log.dead", dead, filtered);
  }

  private void assertOutcomes(
      String table, String deadTopic, Predicate<Event> isDead, Predicate<Event> isFiltered)
      throws IOException {
    List<String> dead = sent.stream().filter(isDead).map(Event::json).toList();
    long ignored = sent.stream().filter(isDead.negate().and(isFiltered)).count();
    assertThat(TableProgress.of(table(table).orElseThrow(), TableProgress.LIVE).counts())
        .containsEntry("read", (long) sent.size())
        .containsEntry("accepted", sent.size() - dead.size() - ignored)
        .containsEntry("dead", (long) dead.size())
        .containsEntry("ignored", ignored)
        .containsEntry("ignored.filtered", ignored);
    assertThat(values(deadTopic)).hasSameElementsAs(dead);
  }

  /** Records keep coming, so the process dies with some committed and others on their way. */
  private void killWhileItReads(Process process, String table) {
    long before = sent.size();
    awaitWhileRunning(
        process,
        () -> {
          boolean hasCommitted = read(table) > before && hasWatermark(table);
          sendSome();
          return hasCommitted;
        });
    kill(process);
  }

  private void awaitWhileRunning(Process process, Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(2))
        .until(
            () -> {
              assertThat(process.isAlive()).as("It has ended:%n%s", log()).isTrue();
              return condition.call();
            });
  }

  private static void kill(Process process) {
    // On Unix, this is SIGKILL.
    process.destroyForcibly().onExit().join();
  }

  private Process start(Class<?> main, String... more) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + Files.createTempDirectory(directory, "run"),
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                broker.address(),
                warehouse()));
    command.addAll(List.of(more));
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("job.log").toFile())
            .start();
    processes.add(process);
    return process;
  }

  /** No two events have one time, and every seventh is far out of order. */
  private void sendSome() {
    for (int i = 0; i < 20; i++) {
      int number = sent.size();
      send(
          new Event(
              (random.nextInt(10) == 0 ? "test-" : "room-") + random.nextInt(200),
              random.nextInt(42) - 2,
              number % 7 == 0 ? -number - 7200 : number));
    }
    producer.flush();
  }

  private void send(Event event) {
    var unused =
        producer.send(
            new ProducerRecord<>(TOPIC, sent.size() % 2, null, event.json().getBytes(UTF_8)));
    sent.add(event);
  }

  private String warehouse() {
    return directory.resolve("warehouse").toString();
  }

  private String log() throws IOException {
    return new String(Files.readAllBytes(directory.resolve("job.log")), UTF_8);
  }

  private Optional<Table> table(String name) {
    return Catalogs.find(open.catalog(), name);
  }

  private long read(String name) {
    return table(name)
        .map(table -> TableProgress.of(table, TableProgress.LIVE).counts().get("read"))
        .orElse(0L);
  }

  private boolean hasWatermark(String name) {
    Instant watermark = TableProgress.of(table(name).orElseThrow(), TableProgress.LIVE).watermark();
    return watermark != null && watermark.isAfter(START.minusSeconds(60));
  }

  private List<String> rows(String name, String column) throws IOException {
    List<String> found = new ArrayList<>();
    try (var rows = IcebergGenerics.read(table(name).orElseThrow()).build()) {
      rows.forEach(row -> found.add(row.getField("sensor") + " " + row.getField(column)));
    }
    return found;
  }

  private List<String> values(String topic) throws IOException {
    List<String> values = new ArrayList<>();
    TopicReader.read(kafka, topic, record -> values.add(new String(record.value(), UTF_8)));
    return values;
  }
}
