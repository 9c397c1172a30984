package io.tidewater.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.audit.Tampering;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.testing.Json;
import io.tidewater.jobs.cluster.ClusterMain;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

/** Each audit starts Flink and its planner. */
@Tag("soak")
@ResourceLock(Resources.SYSTEM_OUT)
class ViewAuditTest {
  private static final String QUERY =
      """
      SELECT o.city, ARRAY[o.amount] AS amounts, MAP['n', n] AS facts, r.note
      FROM shop.orders o
      JOIN (SELECT city, COUNT(*) AS n FROM shop.orders GROUP BY city) c ON c.city = o.city
      LEFT JOIN shop.remarks r ON r.city = o.city""";

  @TempDir Path directory;
  @AutoClose ViewHome home;

  @Test
  void equalRowsAreCountedAtTheSnapshotsThatTheViewNames() throws IOException {
    home = new ViewHome(directory);
    home.create(
        "remarks",
        NestedField.optional(1, "city", Types.StringType.get()),
        NestedField.optional(2, "note", Types.StringType.get()));
    home.order(1, "Oslo", 10);
    home.order(2, "Oslo", 10);
    home.order(3, "Rome", 5);
    Path view = home.view("sales", QUERY, "flink: {parallelism.default: 2}");
    assertThat(home.cli.run("audit", view).exits(1).err()).contains("does not exist yet");
    home.catchUp(view);

    home.order(4, "Oslo", 1);
    home.view("sales", "SELECT city FROM shop.orders", "flink: {parallelism.default: 2}");
    assertThat(home.cli.run("audit", view).exits(0).out())
        .contains(": 3 correct\n", "shop.remarks, which was empty", "file has another query");

    assertThat(fromJar(view))
        .contains(": 3 correct\n")
        .endsWith("The view agrees with its query.\n");

    Tampering.edit(
        home.table("sales"),
        rows -> {
          Record rome = Tampering.find(rows, "city", "Rome");
          rows.remove(Tampering.find(rows, "city", "Oslo"));
          rows.addAll(List.of(rome, rome));
        });
    JsonNode report =
        Json.parse(home.cli.run("audit", view, "--json", "--limit", 2).exits(1).out());
    assertThat(report.requiredAt("/tables/0/counts").toString())
        .isEqualTo("{\"correct\":2,\"missing\":1,\"extra\":2,\"different\":0,\"not_covered\":0}");
    assertThat(report.requiredAt("/tables/0/rows")).hasSize(2);
    assertThat(report.required("clean").asBoolean()).isFalse();

    assertThat(fromJar(view, "--json", "--limit", "2"))
        .isEqualTo(
            report
                + "\nThe view differs from its query. The audit's report is on standard output.");

    home.table("orders").updateSchema().renameColumn("amount", "cents").commit();
    assertThat(home.cli.run("audit", view).exits(1).err()).contains("no longer fits its inputs");
    home.table("orders").updateSchema().addColumn("amount", Types.LongType.get()).commit();
    assertThat(home.cli.run("audit", view).exits(1).err())
        .contains("amount of shop.orders has since been replaced");
  }

  @Test
  void aTotalOfAJoinIsAuditedAndGoesOnAtAnotherParallelism() throws IOException {
    home = new ViewHome(directory);
    home.order(1, "Oslo", 10);
    Path view =
        home.view(
            "pairs",
            "SELECT COUNT(*) AS n FROM shop.orders a LEFT JOIN shop.orders b ON b.amount = a.amount");
    home.catchUp(view);
    home.order(2, "Rome", 10);

    assertThat(home.cli.run("run", view, "--until-caught-up", "--parallelism", 2).exits(0).err())
        .doesNotContain("afresh");
    assertThat(home.cli.run("scan", view).exits(0).lines()).containsExactly("{\"n\":4}");
    assertThat(home.cli.run("audit", view).exits(0).out()).contains(": 1 correct\n");

    Path broken =
        home.view(
            "shares",
            "SELECT 1 / (amount - 10) AS part FROM shop.orders",
            "flink: {restart-strategy.type: none}");
    assertThat(home.cli.run("run", broken, "--until-caught-up").exits(1).err())
        .contains("divided by zero", "NULLIF");
  }

  /** What the jar's audit prints, and then the message that it fails with. */
  private String fromJar(Path view, String... options) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("cluster.yaml"),
            Files.readString(view)
                    .replace(
                        "flink: {",
                        "flink: {rest.bind-address: 127.0.0.1, taskmanager.bind-host: 127.0.0.1, jobmanager.bind-host: 127.0.0.1, ")
                + "\ncatalog: "
                + Json.text(Home.open(home.cli.home()).catalog()));
    var printed = new ByteArrayOutputStream();
    PrintStream before = System.out;
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      Throwable failure =
          catchThrowable(
              () ->
                  ClusterMain.main(
                      Stream.concat(Stream.of("audit", file.toString()), Stream.of(options))
                          .toArray(String[]::new)));
      return printed.toString(UTF_8) + (failure == null ? "" : failure.getMessage());
    } finally {
      System.setOut(before);
    }
  }
}
