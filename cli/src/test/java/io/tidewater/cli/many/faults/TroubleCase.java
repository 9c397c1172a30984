package io.tidewater.cli.many.faults;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.jobs.many.TableStop;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.progress.TableProgress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A pipeline whose tables have an id, a number and a time, and can be made to suffer. */
abstract class TroubleCase {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  static final String DEFAULTS =
      """
      job: ingest
      event-time: {column: at, out-of-orderness: 0s, idle-after: 200ms}
      columns: {id: string, n: long, at: timestamptz}
      """;

  @TempDir Path directory;
  ManyTables many;
  Mishaps mishaps;

  @BeforeEach
  void open() {
    many = new ManyTables(BROKER, directory);
    mishaps = new Mishaps(many);
  }

  @AfterEach
  void close() {
    many.close();
    mishaps.close();
  }

  void write(String yaml) {
    many.write(mishaps.catalogOption() + DEFAULTS + yaml);
  }

  /** Writes the file of a pipeline of the same name that has only this table. */
  Path loneFile(String topic, String table) throws IOException {
    return Files.writeString(
        directory.resolve("lone.yaml"),
        """
        name: %s
        checkpoint-interval: 200ms
        catalog: %s
        source: {topics: [%1$s.%s], brokers: %s}
        table: {name: %s}
        %s"""
            .formatted(
                many.name(),
                Json.text(Home.open(many.cli().home()).catalog()),
                topic,
                Json.text(BROKER.address()),
                table,
                DEFAULTS));
  }

  BackgroundCommand start() {
    return many.start("run", "--no-maintain", "--parallelism", 2);
  }

  void awaitAccepted(BackgroundCommand run, long records, String... tables) {
    for (String table : tables) {
      run.awaitThat(
          table + " has " + records + " records", () -> many.count(table, "accepted") >= records);
    }
  }

  TableStop awaitStop(BackgroundCommand run, String table) {
    run.awaitThat(table + " has stopped", () -> stopOf(table).isPresent());
    return stopOf(table).orElseThrow();
  }

  Optional<TableStop> stopOf(String table) {
    return Catalogs.find(many.catalog(), table)
        .flatMap(found -> TableStop.in(found, TableProgress.LIVE));
  }

  void createTopics(String... suffixes) {
    Stream.of(suffixes).forEach(suffix -> many.createTopic("NAME." + suffix, 1));
  }

  static Admin admin() {
    return Admin.create(Map.of("bootstrap.servers", BROKER.address()));
  }

  static String event(String type, String id, String time) {
    return "{'type':'%s','id':'%s','n':1,'at':'2026-03-02T%s:00Z'}".formatted(type, id, time);
  }
}
