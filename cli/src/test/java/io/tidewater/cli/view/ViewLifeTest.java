package io.tidewater.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.testing.BackgroundCommand;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.flink.util.FileUtils;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One view through its runs: each starts Flink and its planner, so these take a while. */
@Tag("soak")
class ViewLifeTest {
  private static final String BY_CITY =
      "SELECT city, SUM(amount) AS revenue FROM shop.orders GROUP BY city";

  @TempDir Path directory;
  @AutoClose ViewHome home;

  @BeforeEach
  void createOrders() throws IOException {
    home = new ViewHome(directory);
    home.order(1, "Oslo", 10);
    home.order(2, "Oslo", 20);
  }

  @Test
  void itGoesOnFromStateThatFitsAndIsRebuiltOtherwise() throws IOException {
    Path view = home.view("revenue", BY_CITY, "  key: [city]");
    assertThat(home.catchUp(view).err()).contains("afresh, because the table is new");
    assertThat(home.lines("scan", view)).containsExactly("{'city':'Oslo','revenue':30}");
    Path old = directory.resolve("old");
    FileUtils.copy(
        new org.apache.flink.core.fs.Path(
            Workspace.newestState(Home.open(home.cli.home()), "revenue").orElseThrow().toUri()),
        new org.apache.flink.core.fs.Path(old.toUri()),
        false);

    home.order(2, "Bergen", 20);
    assertThat(home.catchUp(view, "--parallelism", 3).err()).doesNotContain("afresh");
    assertThat(home.lines("scan", view))
        .containsExactlyInAnyOrder(
            "{'city':'Oslo','revenue':10}", "{'city':'Bergen','revenue':20}");

    home.order(2, "Oslo", 5);
    assertThat(home.catchUp(view, "--from-savepoint", old).err())
        .contains("not that of the table's current snapshot");
    assertThat(home.lines("scan", view)).containsExactly("{'city':'Oslo','revenue':15}");

    home.view("revenue", BY_CITY, "  key: [city]", "flink: {state.backend.type: hashmap}");
    assertThat(home.catchUp(view).err()).contains("another plan, state backend");

    home.table("revenue").newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    assertThat(home.catchUp(view).err()).contains("another engine has changed its rows");
    assertThat(home.lines("scan", view)).containsExactly("{'city':'Oslo','revenue':15}");

    home.view(
        "revenue", "SELECT id, CAST(amount AS STRING) AS revenue FROM shop.orders", "  key: [id]");
    try (BackgroundCommand run = home.cli.start("run", view)) {
      run.awaitNote("has caught up");
      assertThat(run.stop().exits(0).err()).contains("query, columns or key have changed");
    }
    assertThat(home.lines("scan", view))
        .containsExactlyInAnyOrder("{'id':1,'revenue':'10'}", "{'id':2,'revenue':'5'}");
    assertThat(home.table("revenue").schema().columns())
        .map(NestedField::name)
        .containsExactly("id", "revenue", "_view_key", "_view_version");
    assertThat(home.table("revenue").properties()).containsEntry("tidewater.key", "id");

    home.order(3, "Oslo", 7);
    assertThat(home.catchUp(view).err()).doesNotContain("afresh");
    assertThat(home.lines("scan", view)).hasSize(3);
  }
}
