package io.tidewater.cli.ownership;

import static io.tidewater.cli.ownership.Samples.change;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A rollup takes a change log's records for events. */
@Tag("slow")
class RollupOfChangesTest {
  private static final String ROLLUP = "{window: {tumbling: 1h}, aggregates: {n: count()}, %s}";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @BeforeEach
  void createPipeline() {
    pipeline =
        new TestPipeline(BROKER, directory, 1)
            .appending()
            .withSource("format", "debezium-json")
            .with("job", "rollup")
            .with("columns", "{id: int, city: string, at: timestamptz}")
            .with("rollup", ROLLUP.formatted("group-by: city"));
  }

  @Test
  void theFirstUpdateStopsItUnlessItCountsChanges() {
    pipeline.without("columns").with("event-time", "{column: created_at, max-future: 36500d}");
    pipeline.send(0, Samples.lines("rollup-of-changes/input.jsonl"));
    assertThat(pipeline.tryToCatchUp("--drain").exits(1).err())
        .contains("offset 1 of", "is an update", "add _source_op to rollup.group-by");
    assertThat(pipeline.rows()).isEmpty();

    pipeline
        .with("name", BROKER.newName())
        .with("table", "{name: shop.changes}")
        .with("rollup", ROLLUP.formatted("group-by: _source_op"))
        .catchUp("--drain");
    assertThat(pipeline.cells("_source_op n")).containsExactly("c 4", "d 1", "u 4");
    pipeline.command("audit").exits(0);
  }

  @Test
  void anInsertThatIsSentAgainCountsOnceAndANewSnapshotStopsIt() {
    String insert = change("orders", "c", 11, 3);
    pipeline.send(0, change("orders", "r", 10, 1), change("orders", "r", 10, 2), insert, insert);
    pipeline.catchUp("--drain");
    assertThat(pipeline.cells("n")).containsExactly("3");
    pipeline.command("audit").exits(0);

    pipeline.send(0, change("orders", "r", 20, 1), change("orders", "r", 20, 4));
    assertThat(pipeline.tryToCatchUp().exits(1).err())
        .contains("offset 4 of", "new snapshot", "rollup.dedupe-by");

    pipeline
        .with("table", "{name: shop.distinct}")
        .with(
            "rollup",
            ROLLUP.formatted("group-by: city, dedupe-by: id, events-table: shop.orders_events"))
        .catchUp("--drain", "--from-table");
    pipeline.command("repair", "--until-caught-up").exits(0);
    assertThat(pipeline.cells("n")).containsExactly("4");
  }
}
