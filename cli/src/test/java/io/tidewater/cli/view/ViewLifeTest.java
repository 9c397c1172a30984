package io.tidewater.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.testing.BackgroundCommand;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

  @Test
  void theCommandsWorkOnIt() throws IOException {
    Path view =
        home.view("revenue", BY_CITY, "  key: [city]", "publish: {max-null-share: {city: 0%}}");
    String now = Instant.now().toString();
    assertThat(home.lines("check", view))
        .contains(
            "  revenue: long",
            "Its state is not bounded: it grows with its inputs.",
            "  compute the view afresh, because the table is new");
    assertThat(home.cli.run("wait", view, "--until", now, "--timeout", "0s").exits(1).err())
        .contains("does not exist yet");
    home.catchUp(view);
    long first = home.table("revenue").currentSnapshot().snapshotId();

    home.order(3, null, 5);
    assertThat(home.catchUp(view).err()).contains("null-share of city failed");
    assertThat(home.cli.run("publish", view).exits(1).out()).contains("newer rows are staged");
    assertThat(home.cli.run("status", view, "--fail-on-warning").exits(1).out())
        .contains("1 snapshot behind");
    home.lines("publish", view, "--discard");

    home.order(3, "Bergen", 5);
    assertThat(home.catchUp(view).err()).contains("afresh");
    assertThat(home.lines("changes", view, "--from-snapshot", first))
        .singleElement()
        .asString()
        .startsWith("{'op':'insert','key':{'city':'Bergen'}")
        .doesNotContain("_view_");
    assertThat(home.lines("status", view, "--fail-on-warning"))
        .anyMatch(line -> line.endsWith("up to date"));

    Path total = home.view("total", "SELECT SUM(revenue) AS revenue FROM shop.revenue");
    home.catchUp(total);
    assertThat(home.lines("scan", total)).containsExactly("{'revenue':35}");
    assertThat(home.lines("wait", total, "--until", now, "--timeout", "0s"))
        .singleElement()
        .asString()
        .contains("shop.orders has no watermark");
    home.order(4, "Oslo", 1);
    assertThat(
            home.cli.run("wait", total, "--until", Instant.now(), "--timeout", "0s").exits(1).err())
        .contains(
            "as far as shop.revenue has read shop.orders, commits from before then are missing");

    home.lines("rollback", view, "--to-snapshot", first);
    assertThat(home.lines("scan", view)).containsExactly("{'city':'Oslo','revenue':30}");
    home.catchUp(view);
    home.lines("maintain", view, "--dry-run");
    home.lines("maintain", view, "--once");
    assertThat(home.catchUp(view).err()).doesNotContain("afresh");
    assertThat(home.lines("scan", view))
        .containsExactlyInAnyOrder("{'city':'Oslo','revenue':31}", "{'city':'Bergen','revenue':5}");

    try (BackgroundCommand follower = home.cli.start("run", total)) {
      follower.awaitNote("has caught up");
      home.view("revenue", BY_CITY.replace("SUM(amount)", "CAST(SUM(amount) AS INT)"));
      home.catchUp(view);
      assertThat(follower.outcome().exits(1).err()).contains("shop.revenue", "other columns");
    }
    assertThat(home.lines("scan", total)).containsExactly("{'revenue':36}");
    assertThat(home.cli.run("rollback", view, "--to-snapshot", first).exits(1).err())
        .contains("had other columns");
  }

  @Test
  void aPlanWithManyShufflesHasTheBuffersThatItNeeds() throws IOException {
    String joins =
        IntStream.range(1, 6)
            .mapToObj(i -> "LEFT JOIN shop.orders o%d ON o%1$d.id = o0.id + %1$d".formatted(i))
            .collect(Collectors.joining("\n"));
    Path view =
        home.view(
            "pairs",
            "SELECT COUNT(o1.id) + COUNT(o2.amount) + COUNT(o3.city) + COUNT(o4.id) + COUNT(o5.id) AS n FROM shop.orders o0\n"
                + joins);
    home.catchUp(view, "--parallelism", 6);
    assertThat(home.lines("scan", view)).containsExactly("{'n':1}");
  }
}
