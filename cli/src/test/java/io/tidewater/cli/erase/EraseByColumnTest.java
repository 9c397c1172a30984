package io.tidewater.cli.erase;

import static io.tidewater.cli.erase.Erasing.event;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** An erasure by a column outside the key, from its dry run to the audit. */
@Tag("slow")
class EraseByColumnTest {
  private static final String SUBJECT = "c-subject";
  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  @TempDir Path directory;

  @Test
  void aSubjectsVersionDeletesItsKeyAndExtraIsReached() throws Exception {
    var pipeline = new TestPipeline(BROKER, directory, 1).with("unknown-fields", "add");
    try (Erasing erasing = new Erasing(pipeline)) {
      // The column becomes a long, so the subject is kept in _extra.
      pipeline.send(
          0,
          event("a", 4, "customer", 1),
          event("a", 5, "customer", SUBJECT),
          event("b", 1, "customer", 2, "friend", 3),
          event("b", 2, "customer", 2, "friend", SUBJECT));
      erasing.catchUp("run");

      long snapshot = pipeline.table().currentSnapshot().snapshotId();
      Outcome dryRun =
          erasing
              .tryToErase(
                  "--column", "customer", "--value", "typo", "--value", SUBJECT, "--dry-run")
              .exits(0);
      JsonNode forecast = Json.parse(dryRun.out());
      assertThat(dryRun.toString()).doesNotContain(SUBJECT);
      assertThat(forecast.requiredAt("/would_remove/rows").asInt()).isEqualTo(1);
      assertThat(forecast.requiredAt("/would_remove/mentions").asInt()).isEqualTo(1);
      assertThat(forecast.required("unmatched").toString()).isEqualTo("[1]");
      assertThat(pipeline.table().currentSnapshot().snapshotId()).isEqualTo(snapshot);
      assertThat(pipeline.table().properties().keySet()).noneMatch(key -> key.contains("erased"));

      erasing.erase("customer", SUBJECT);
      pipeline.send(
          0,
          event("a", 3, "customer", 1),
          event("c", 5, "customer", SUBJECT),
          event("c", 4, "customer", 1),
          event("d", 1, "customer", SUBJECT),
          event("d", 2, "customer", 2, "friend", SUBJECT));
      erasing.catchUp("run");
      assertThat(erasing.rows("id", "revision")).containsExactlyInAnyOrder("b 2", "d 2");
      assertThat(Remains.in(erasing.home(), SUBJECT)).isEmpty();
      erasing.cli().run(pipeline.arguments("audit")).exits(0);

      // Without its tombstone, an older version gets in.
      pipeline
          .catalog()
          .loadTable(TableIdentifier.parse("shop.orders_tombstones"))
          .newDelete()
          .deleteFromRowFilter(Expressions.alwaysTrue())
          .commit();
      pipeline.send(0, event("a", 2, "customer", 1));
      erasing.catchUp("run");
      assertThat(erasing.cli().run(pipeline.arguments("audit")).exits(1).out())
          .contains("extra id=\"a\"");
    }
  }

  @Test
  void noRollbackUndoesTheDeleteThatAnErasedLateEventMade() throws Exception {
    var pipeline =
        new TestPipeline(BROKER, directory, 1)
            .with("columns", "{id: string, revision: long, customer: string, at: timestamptz}")
            .with("late", "{policy: hold}");
    try (Erasing erasing = new Erasing(pipeline)) {
      pipeline.send(0, visit(1, "12:00", "ann"));
      erasing.catchUp("run");
      pipeline.send(0, visit(2, "09:00", SUBJECT));
      erasing.catchUp("run");
      long before = pipeline.table().currentSnapshot().snapshotId();
      erasing.erase("customer", SUBJECT);

      Outcome refused =
          erasing.cli().run(pipeline.arguments("rollback", "--to-snapshot", before)).exits(1);

      assertThat(refused.err()).contains("whose deletes a rollback would undo");
      assertThat(erasing.rows("id")).isEmpty();
      assertThat(erasing.tryToErase("--column", "customer", "--value", "typo").exits(0).err())
          .contains("Nothing matched");
    }
  }

  @Test
  void theDeadLettersOfAFormerTableAreErasedToo() throws Exception {
    var pipeline =
        new TestPipeline(BROKER, directory, 1)
            .with("columns", "{id: string, revision: long, customer: string, at: timestamptz}");
    try (Erasing erasing = new Erasing(pipeline)) {
      pipeline.send(0, event("a", 1, "at", "never", "customer", SUBJECT), visit(1, "10:00", "ann"));
      erasing.catchUp("run");
      pipeline.with("table", "{name: shop.successor}");
      erasing.cli().run(pipeline.arguments("run", "--until-caught-up", "--from-table")).exits(0);

      erasing.erase("customer", SUBJECT);

      assertThat(BROKER.read(pipeline.name() + ".dead"))
          .filteredOn(record -> record.headers().lastHeader("tidewater.offset") != null)
          .hasSize(2)
          .allMatch(record -> record.value() == null || record.value().length == 0);
    }
  }

  @Test
  void aRepairSplitsASessionAndLaterWindowsLeaveTheSubjectOut() throws Exception {
    var pipeline =
        new TestPipeline(BROKER, directory, 1)
            .without("upsert")
            .with("job", "rollup")
            .with("columns", "{id: string, revision: long, customer: string, at: timestamptz}")
            .with(
                "rollup",
                "{window: {session: 5m}, group-by: [id], aggregates: {total: sum(revision)}}");
    try (Erasing erasing = new Erasing(pipeline)) {
      pipeline.send(
          0,
          visit(1, "10:00", "ann"),
          visit(2, "10:04", SUBJECT),
          visit(4, "10:08", "ann"),
          visit(8, "12:00", "ann"));
      erasing.catchUp("run");
      erasing.erase("customer", SUBJECT);
      pipeline.send(
          0, visit(16, "10:09", "ann"), visit(32, "12:01", SUBJECT), visit(64, "14:00", "ann"));
      erasing.catchUp("run");
      erasing.catchUp("repair");
      assertThat(erasing.rows("total")).containsExactlyInAnyOrder("1", "20", "8");
    }
  }

  private static String visit(long amount, String time, String customer) {
    return event("page", amount, "at", "2026-03-02T" + time + ":00Z", "customer", customer);
  }
}
