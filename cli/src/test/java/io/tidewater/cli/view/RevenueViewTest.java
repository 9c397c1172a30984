package io.tidewater.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.TestBroker;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Totals of a database's rows as they are now: an upsert of its changes, and a view of that. */
@Tag("slow")
class RevenueViewTest {
  private static final String UNTIL = "2026-12-01T10:00:00Z";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  @TempDir Path directory;

  @Test
  void anOrderCountsOnceAndGetsItsCustomersTierLater() throws IOException {
    Cli cli = new Cli(directory.resolve("home"));
    Path orders =
        upsert(
            "orders",
            ", format: debezium-json",
            "event-time: {column: created_at, out-of-orderness: 0s, max-future: 36500d}\nupsert: {key: id}");
    Path customers =
        upsert(
            "customers",
            "",
            "columns: {id: long, tier: string, at: timestamptz}\nevent-time: {column: at, out-of-orderness: 0s, max-future: 36500d}\nupsert: {key: id}");
    // The orders name no customer, so each has the one with its own id.
    Path view =
        Files.writeString(
            directory.resolve("revenue.yaml"),
            """
            name: revenue
            job: view
            view:
              query: |
                SELECT o.city, COUNT(*) AS orders, SUM(o.amount_cents) AS cents, MAX(c.tier) AS tier
                FROM shop.orders o LEFT JOIN shop.customers c ON c.id = o.id
                GROUP BY o.city
            table: {name: shop.revenue}
            """);
    try (InputStream changes =
        getClass().getResourceAsStream("/cases/rollup-of-changes/input.jsonl")) {
      cli.pipe(changes.readAllBytes(), "run", orders, "--input", "-").exits(0);
    }
    assertThat(cli.run("check", view).exits(2).err()).contains("revenue.yaml:6:", "shop.customers");
    cli.pipe(customer(9, "basic", "09:00"), "run", customers, "--input", "-").exits(0);

    cli.run("run", view, "--until-caught-up").exits(0);
    assertThat(cli.run("scan", view).exits(0).lines())
        .containsExactlyInAnyOrder(
            "{\"city\":\"Oslo\",\"orders\":2,\"cents\":3000,\"tier\":null}",
            "{\"city\":\"Bergen\",\"orders\":1,\"cents\":8000,\"tier\":null}");

    cli.pipe(customer(4, "gold", "11:00"), "run", customers, "--input", "-").exits(0);
    // Both inputs are complete, but the view has not read that yet.
    assertThat(cli.run("wait", view, "--until", UNTIL, "--timeout", "0s").exits(1).err())
        .contains("shop.customers", "its watermark is at 2026-12-01T09:00:00Z");
    assertThat(status(cli, view).at("/behind/shop.customers/snapshots").asInt()).isPositive();

    cli.run("run", view, "--until-caught-up").exits(0);
    assertThat(cli.run("scan", view, "--where", "tier = 'gold'").exits(0).lines())
        .containsExactly("{\"city\":\"Bergen\",\"orders\":1,\"cents\":8000,\"tier\":\"gold\"}");
    cli.run("wait", view, "--until", UNTIL, "--timeout", "0s").exits(0);
    JsonNode status = status(cli, view);
    assertThat(status.at("/inputs/shop.orders").asLong())
        .isEqualTo(status(cli, orders).get("snapshot_id").asLong());
    assertThat(status.get("watermark").asText()).isEqualTo("2026-12-01T10:00:04Z");
    assertThat(status.get("metadata_location").asText()).endsWith(".metadata.json");
  }

  @Test
  @Tag("soak")
  void itIsNotCompleteUntilItHasReadTheRepairOfALateEvent() throws IOException {
    Cli cli = new Cli(directory.resolve("home"));
    Path customers =
        upsert(
            "customers",
            "",
            "columns: {id: long, tier: string, at: timestamptz}\nevent-time: {column: at, out-of-orderness: 0s, max-future: 36500d}\nupsert: {key: id}\nlate: {policy: hold}");
    Path view =
        Files.writeString(
            directory.resolve("n.yaml"),
            "{name: n, job: view, view: {query: SELECT COUNT(*) AS n FROM shop.customers}, table: {name: shop.n}}");
    cli.pipe(customer(1, "gold", "11:00"), "run", customers, "--input", "-").exits(0);
    cli.pipe(customer(2, "gold", "09:00"), "run", customers, "--input", "-").exits(0);
    cli.run("run", view, "--until-caught-up").exits(0);
    cli.run("repair", customers, "--until-caught-up").exits(0);

    cli.run("wait", customers, "--until", UNTIL, "--timeout", "0s").exits(0);
    assertThat(cli.run("wait", view, "--until", UNTIL, "--timeout", "0s").exits(1).err())
        .contains("late events await `tidewater repair` (1)");

    cli.run("run", view, "--until-caught-up").exits(0);
    cli.run("wait", view, "--until", UNTIL, "--timeout", "0s").exits(0);
    assertThat(cli.run("scan", view).exits(0).lines()).containsExactly("{\"n\":2}");
  }

  private Path upsert(String name, String source, String rest) throws IOException {
    return Files.writeString(
        directory.resolve(name + ".yaml"),
        "name: %1$s\njob: upsert\nsource: {topics: [%1$s], brokers: '%2$s'%3$s}\ntable: {name: shop.%4$s}\n%5$s"
            .formatted(BROKER.newName(), BROKER.address(), source, name, rest));
  }

  private static byte[] customer(int id, String tier, String time) {
    return "{\"id\":%d,\"tier\":\"%s\",\"at\":\"2026-12-01T%s:00Z\"}"
        .formatted(id, tier, time)
        .getBytes(UTF_8);
  }

  private static JsonNode status(Cli cli, Path file) throws IOException {
    return new ObjectMapper().readTree(cli.run("status", file, "--json", "--brief").exits(0).out());
  }
}
