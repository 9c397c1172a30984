package io.tidewater.testing.deployment.runbooks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Orders;
import io.tidewater.testing.deployment.rig.Runbook;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.producer.ProducerRecord;

/** One runbook, and a pipeline for it with its own topic, table and folder on a shared site. */
final class Rehearsal implements AutoCloseable {
  final Site site;
  final FlinkCluster flink;
  final String name;
  final Path folder;
  final Orders orders;
  private final Runbook runbook;
  private final Path file;
  private final long start = System.nanoTime();
  private Shell shell;

  Rehearsal(Site site, String runbook, String name) throws Exception {
    this.site = site;
    this.flink = site.cluster();
    this.runbook = Runbook.named(runbook);
    this.name = name;
    folder = Files.createDirectory(site.folder().resolve(name));
    file = Files.writeString(folder.resolve("pipeline.yaml"), site.pipelineText(name));
    shell = site.shell().with("NAME", name).with("PIPELINE", file).with("PARALLELISM", 1);
    site.broker().createTopic(name, Site.PARTITIONS);
    orders = new Orders(site.broker(), name, Site.PARTITIONS);
  }

  /** Sets a variable that the runbook asks for. */
  void set(String variable, Object value) {
    shell = shell.with(variable, value);
  }

  /** Replaces the one match of a pattern in the pipeline file. */
  void edit(String pattern, String replacement) throws IOException {
    String before = Files.readString(file);
    assertThat(before).containsPattern(pattern);
    Files.writeString(file, before.replaceFirst(pattern, replacement));
  }

  /** Runs a section of the runbook, and returns what it printed. */
  String follow(String... section) {
    String out = shell.script("cd '" + folder + "'\n" + runbook.script(section)).ok().out();
    note(String.join(", ", section) + "\n" + out.indent(9).stripTrailing());
    return out;
  }

  Shell.Result tidewater(String command, Object... options) {
    return shell.run(
        "tidewater", command, file, List.of(options), "--home", folder.resolve("home"));
  }

  /** Submits a job, as a deploy would. */
  void submit(String job) {
    shell.check("flink", "run", "-d", Artifacts.jar(), job, file);
    note("submitted " + job);
  }

  /** The id of the live job, once it runs. */
  String job() {
    return flink.awaitJob(name, "RUNNING");
  }

  /** Why the live job has stopped itself, once it has. */
  String awaitStop() {
    return flink.failures(flink.awaitJob(name, "FAILED")).get(0);
  }

  void send(int partition, List<Orders.Order> list) {
    try (var producer = site.broker().producer()) {
      for (Orders.Order order : list) {
        var unused = producer.send(new ProducerRecord<>(name, partition, order.id(), order.json()));
      }
    }
  }

  Sent sent() {
    return Sent.in(site.broker(), name);
  }

  Table table() {
    return site.catalog().table("shop." + name);
  }

  /** One of the live job's entries in the current snapshot, such as {@code count.read}. */
  String progress(String key) {
    return table().currentSnapshot().summary().getOrDefault("tidewater.progress.live." + key, "");
  }

  void await(String what, Callable<Boolean> condition) {
    flink.await(name + ": " + what, condition);
  }

  void awaitRead(long records) {
    await(records + " records", () -> Long.parseLong(progress("count.read")) >= records);
  }

  List<JsonNode> scan() {
    return Json.lines(tidewater("scan").ok().out());
  }

  List<String> rows() {
    return scan().stream().map(Sent::text).toList();
  }

  void assertRows(List<String> expected) {
    assertThat(rows()).isNotEmpty().containsExactlyInAnyOrderElementsOf(expected);
    note("the table has the " + expected.size() + " rows of the oracle");
  }

  /** Frees the cluster's slots. */
  @Override
  public void close() {
    orders.close();
    for (JsonNode job : flink.get("/jobs/overview").get("jobs")) {
      if (job.get("name").asText().matches("(stock-)?" + name + "( .*)?")
          && job.get("end-time").asLong() < 0) {
        flink.cancel(job.get("jid").asText());
      }
    }
  }

  private void note(String what) {
    long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
    System.out.printf("%4d s  %s: %s%n", seconds, name, what);
  }
}
