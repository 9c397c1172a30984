package io.tidewater.cli.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg escapes {@code 2fa} to {@code _2fa} in its files. {@code scan} uses its own reader. */
@Tag("slow")
class ClashingNamesTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final String DECLARED = "{id: string, at: timestamptz, 2fa: int, _2fa: int}";

  @AutoClose private TestPipeline pipeline;

  @BeforeEach
  void create(@TempDir Path directory) {
    pipeline = new TestPipeline(BROKER, directory, 1);
  }

  @Test
  void addedColumnsStayApartAtAnyDepthAndThroughCompaction() {
    String nested = "{'a b':1,'a_x20b':2,'list':[{'2fa':3,'_2fa':4}]}".replace('\'', '"');
    pipeline.appending().with("columns", "{id: string, at: timestamptz}");
    pipeline.with("unknown-fields", "add");
    pipeline.send(0, "{\"id\":\"a\",\"2fa\":true,\"_2fa\":false,\"at\":\"2026-03-02T10:00:00Z\"}");
    pipeline.catchUp();
    pipeline.send(
        0,
        "{\"id\":\"b\",\"_2fa\":true,\"in\":%s,\"at\":\"2026-03-02T10:00:00Z\"}".formatted(nested));
    pipeline.catchUp();

    pipeline.command("maintain", "--once").exits(0);

    assertThat(pipeline.table().currentSnapshot().summary()).containsEntry("total-data-files", "1");
    assertThat(pipeline.cells("id 2fa _2fa")).containsExactly("a true false", "b null true");
    assertThat(pipeline.rows()).extracting(row -> row.get("in")).contains(Json.parse(nested));
    pipeline.command("audit").exits(0);
  }

  @Test
  void declaredColumnsCanBeAKeyAndPartitionFields() {
    pipeline.with("columns", DECLARED).with("upsert", "{key: [2fa, _2fa]}");
    pipeline.withTable("partition-by: [2fa, _2fa]");
    pipeline.send(0, event("a", 1, 2, 0), event("b", 2, 1, 0));
    pipeline.catchUp();
    pipeline.withTable("partition-by: ['bucket(2, 2fa)', 'bucket(2, _2fa)']");
    pipeline.send(0, event("c", 1, 2, 1));
    pipeline.catchUp();

    assertThat(pipeline.cells("id 2fa _2fa")).containsExactly("b 2 1", "c 1 2");
    assertThat(pipeline.cells("id", "--where", "_2fa = 1")).containsExactly("b");
  }

  @Test
  void aHistoryTracksBoth() {
    pipeline.without("upsert").with("job", "history").with("columns", DECLARED);
    pipeline.with("history", "{key: id}");
    pipeline.send(0, event("a", 1, 2, 0), event("a", 1, 3, 1));

    pipeline.catchUp();

    assertThat(pipeline.cells("2fa _2fa")).containsExactly("1 2", "1 3");
  }

  @Test
  void aRollupGroupsByBoth() {
    pipeline.without("upsert").with("job", "rollup").with("columns", DECLARED);
    pipeline.with(
        "rollup", "{window: {tumbling: 1h}, group-by: [2fa, _2fa], aggregates: {n: count()}}");
    pipeline.send(0, event("a", 1, 2, 0), event("b", 1, 2, 1), event("c", 2, 1, 2));

    pipeline.command("run", "--drain", "--no-maintain").exits(0);

    assertThat(pipeline.cells("2fa _2fa n")).containsExactly("1 2 2", "2 1 1");
  }

  private static String event(String id, int bare, int escaped, int minute) {
    return "{\"id\":\"%s\",\"2fa\":%d,\"_2fa\":%d,\"at\":\"2026-03-02T10:0%d:00Z\"}"
        .formatted(id, bare, escaped, minute);
  }
}
