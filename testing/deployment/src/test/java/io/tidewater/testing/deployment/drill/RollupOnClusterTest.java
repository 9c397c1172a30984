package io.tidewater.testing.deployment.drill;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Site;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What the drill's upsert does not meet: windows in RocksDB, compressed topics, and an autoscaler's
 * ways.
 */
@Tag("soak")
class RollupOnClusterTest {
  private static final List<String> CODECS = List.of("gzip", "snappy", "lz4", "zstd");

  @TempDir Path folder;
  private long sent;

  @Test
  void windowsOutlastTasksThatAreScaledApartAndFlinksDrain() throws Exception {
    try (Site site = Site.start(folder)) {
      Files.writeString(
          site.pipeline(),
          """
          name: orders
          job: rollup
          source: {topics: [orders], brokers: "%s"}
          columns: {id: string, city: string, at: timestamptz}
          event-time: {column: at, out-of-orderness: 0s}
          rollup: {window: {tumbling: 1h}, group-by: [city], aggregates: {n: count()}, dedupe-by: [id]}
          table: {name: shop.orders}
          catalog: %s
          checkpoint-interval: 1s
          """
              .formatted(site.broker().address(), Json.write(site.catalog().properties())));
      FlinkCluster cluster =
          site.startSession(
              site.flink()
                  .option("jobmanager.scheduler", "adaptive")
                  .option("jobmanager.adaptive-scheduler.executing.cooldown-after-rescaling", "0s")
                  .option(
                      "jobmanager.adaptive-scheduler.executing.resource-stabilization-timeout",
                      "0s"));
      cluster.submit(List.of("-p", "2"), "run", site.pipeline()).ok();
      String job = cluster.awaitJob(Site.NAME, "RUNNING");
      send(site, "10:10");

      scaleApart(cluster, job);
      send(site, "10:20");
      String stopped = site.shell().check("flink", "stop", "--drain", job);
      assertThat(cluster.failures(job)).isEmpty();

      String savepoint = stopped.substring(stopped.indexOf(Site.SAVEPOINTS)).strip();
      cluster.submit(List.of("-s", savepoint), "run", site.pipeline(), "--no-maintain").ok();
      cluster.awaitJob(Site.NAME, "RUNNING");
      assertThat(site.catalog().table(Site.TABLE).currentSnapshot().summary())
          .containsEntry("total-records", "0");
      send(site, "10:30");
      send(site, "11:00");

      cluster.await(
          "the windows",
          () ->
              !site.catalog()
                  .table(Site.TABLE)
                  .currentSnapshot()
                  .summary()
                  .get("total-records")
                  .equals("0"));
      assertThat(site.scan())
          .extracting(row -> row.get("city").asText() + " " + row.get("n"))
          .containsExactlyInAnyOrder("gzip 9", "snappy 9", "lz4 9", "zstd 9");
    }
  }

  /**
   * Gives neighbouring tasks different parallelisms, in place, as the operator's autoscaler does.
   */
  private static void scaleApart(FlinkCluster cluster, String job) {
    Map<String, Integer> wanted = new HashMap<>();
    Map<String, Object> request = new HashMap<>();
    for (JsonNode vertex : cluster.get("/jobs/" + job).get("vertices")) {
      int parallelism = Math.min(vertex.get("maxParallelism").asInt(), 3 - wanted.size() % 3);
      wanted.put(vertex.get("id").asText(), parallelism);
      request.put(
          vertex.get("id").asText(),
          Map.of("parallelism", Map.of("lowerBound", 1, "upperBound", parallelism)));
    }
    cluster.request("PUT", "/jobs/" + job + "/resource-requirements", Json.write(request));
    cluster.await(
        "the new parallelisms",
        () ->
            cluster
                .get("/jobs/" + job)
                .get("vertices")
                .valueStream()
                .allMatch(
                    vertex ->
                        vertex.get("status").asText().equals("RUNNING")
                            && vertex.get("parallelism").asInt()
                                == wanted.get(vertex.get("id").asText())));
  }

  /** Sends an event in each codec to each partition, twice, and waits until they are committed. */
  private void send(Site site, String time) throws Exception {
    for (String codec : CODECS) {
      Map<String, Object> settings =
          Map.of("bootstrap.servers", site.broker().address(), "compression.type", codec);
      try (var producer =
          new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
        for (int i = 0; i < 2 * Site.PARTITIONS; i++, sent++) {
          int partition = i % Site.PARTITIONS;
          var event =
              Map.of(
                  "id",
                  codec + time + partition,
                  "city",
                  codec,
                  "at",
                  "2021-03-02T" + time + ":00Z");
          producer.send(new ProducerRecord<>(Site.NAME, partition, null, Json.write(event))).get();
        }
      }
    }
    site.cluster().await(sent + " records", () -> site.committed(Site.TABLE) == sent);
  }
}
