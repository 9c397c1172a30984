package io.tidewater.cli.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Maintenance of a pipeline with many tables: beside its job, as a job and as one round. */
@Tag("slow")
class ManyTablesMaintainTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final String FILE =
      """
      job: upsert
      source: {topic-pattern: 'NAME\\.in\\.(.+)', brokers: BROKERS}
      event-time: {column: at}
      columns: {id: string, n: long, at: timestamptz}
      upsert: {key: [id], order-by: [n]}
      table: {name: 'db.{1}'}
      maintenance: {interval: 100ms, keep-snapshots: 1ms}
      """;

  private ManyTables many;
  private final Map<String, Integer> sent = new HashMap<>();

  @Test
  void allTablesAreMaintainedWhileTheirWritersAreIdle(@TempDir Path directory) throws IOException {
    try (ManyTables opened = new ManyTables(BROKER, directory)) {
      many = opened;
      many.write(FILE);
      many.createTopic("NAME.in.a", 1);
      try (BackgroundCommand run = many.start("run")) {
        commit(run, "a", "x", "y");
        many.createTopic("NAME.in.b", 1);
        commit(run, "b", "x", "y");
        run.awaitThat("the run has expired snapshots", () -> snapshots("db.b") == 1);

        assertThat(many.command("maintain", "--dry-run").exits(0).out())
            .contains("db.a: would rewrite 2 files", "db.b: would rewrite 2 files");
        assertThat(many.command("maintain", "--once", "--table", "db.b").exits(0).out())
            .contains("db.b: rewrote 2 files")
            .doesNotContain("db.a");
        assertThat(many.command("maintain", "--table", "db.b").exits(2).err()).contains("--once");

        // The files and the snapshot that b's writer knows are gone.
        try (BackgroundCommand maintain = many.start("maintain")) {
          maintain.awaitNote("Maintaining the tables of " + many.name());
          commit(run, "b", "x", "z");
          maintain.awaitThat("the job has expired snapshots", () -> snapshots("db.b") == 1);
          maintain.stop().exits(0);
        }
        assertThat(run.stop().exits(0).err()).doesNotContain("Maintenance failed");
      }

      try (var files = many.table("db.a").newScan().planFiles()) {
        many.table("db.a").io().deleteFile(files.iterator().next().file().location());
      }
      Outcome once = many.command("maintain", "--once").exits(1);
      assertThat(once.err()).contains("Could not maintain 1 of the tables", "db.a: ");
      assertThat(once.out()).contains("db.b: rewrote 3 files into 1");
      assertThat(many.cells("db.b", "id n")).containsExactly("x 3", "y 2", "z 4");
    }
  }

  /** Each row has a commit of its own. */
  private void commit(BackgroundCommand run, String table, String... ids) {
    for (String id : ids) {
      int count = sent.merge(table, 1, Integer::sum);
      many.send(
          "NAME.in." + table,
          0,
          "{'id':'%s','n':%d,'at':'2026-03-02T10:00:00Z'}".formatted(id, count));
      run.awaitThat("the row is committed", () -> many.count("db." + table, "read") == count);
    }
  }

  private long snapshots(String table) {
    return StreamSupport.stream(many.table(table).snapshots().spliterator(), false).count();
  }
}
