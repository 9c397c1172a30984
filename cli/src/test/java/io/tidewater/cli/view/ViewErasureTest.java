package io.tidewater.cli.view;

import static io.tidewater.cli.erase.Erasing.event;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.audit.Tampering;
import io.tidewater.cli.erase.Remains;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** An upsert, a view of it and a view of that, through the commands. */
class ViewErasureTest {
  private static final String SUBJECT = "zoe@example.org";
  private static final String SHOUTED = "ZOE@EXAMPLE.ORG";
  private static final String STREET = "Quistholm 7";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline orders;
  private Cli cli;
  private Path mail;

  @BeforeEach
  void createOrders() throws IOException {
    orders = new TestPipeline(BROKER, directory, 1);
    orders.with(
        "columns", "{id: string, revision: long, at: timestamptz, email: string, street: string}");
    cli = new Cli(orders.cli().home(), Map.of("TIDEWATER_SECRET", "pepper"));
    orders.send(
        0,
        event("a", 1, "email", SUBJECT, "street", STREET),
        event("b", 1, "email", "ann@example.org", "street", "Long Lane"));
    orders.catchUp();
    mail = view("mail", "SELECT id, UPPER(email) AS mail, street FROM shop.orders\n  key: [id]");
  }

  @Test
  @Tag("slow")
  void aRunningViewIsPurgedAndThenAgreesWithItsQuery() throws IOException {
    try (BackgroundCommand run = cli.start("run", mail)) {
      run.awaitNote("has caught up");
      assertThat(Remains.besideAJobIn(cli.home(), SHOUTED)).isNotEmpty();
      assertThat(Json.parse(erase("--dry-run").exits(0).out()).required("views"))
          .map(JsonNode::asText)
          .containsExactly("shop.mail");

      JsonNode receipt = Json.parse(erase().exits(0).out());

      assertThat(receipt.requiredAt("/views/0/purged").asBoolean()).isTrue();
      assertThat(Remains.besideAJobIn(cli.home(), SUBJECT, SHOUTED, STREET)).isEmpty();
      run.stop().exits(0);
    }
    assertThat(cli.run("erase", mail, "--column", "mail", "--value", SHOUTED).exits(2).err())
        .contains("from each of its inputs");
    assertThat(cli.run("audit", mail).exits(0).out())
        .contains(": 1 correct\n", "The view agrees with its query.");

    Tampering.edit(
        orders.catalog().loadTable(TableIdentifier.of("shop", "mail")),
        rows -> {
          rows.add(rows.get(0).copy("id", "x"));
          rows.get(0).setField("street", "Short Lane");
        });
    assertThat(cli.run("audit", mail).exits(1).out())
        .contains(
            "0 correct, 1 extra, 1 different",
            "  different id=\"b\"\n    street: expected \"Long Lane\", found \"Short Lane\"",
            "  extra id=\"x\"",
            "The view differs from its query.");
  }

  @Test
  @Tag("soak")
  void stoppedViewsFailTheProofUntilTheyHaveCaughtUp() throws IOException {
    Path counts = view("counts", "SELECT mail, COUNT(*) AS orders FROM shop.mail GROUP BY mail");
    catchUp(mail, counts);

    JsonNode receipt = Json.parse(erase().exits(1).out());
    assertThat(receipt.requiredAt("/proof/traces"))
        .map(JsonNode::asText)
        .satisfiesExactly(
            first -> assertThat(first).contains("shop.mail", "not running", "--until-caught-up"),
            second -> assertThat(second).contains("shop.counts", "it reads shop.mail"));
    assertThat(cli.home().resolve("checkpoints/mail")).isEmptyDirectory();
    assertThat(cli.home().resolve("checkpoints/counts")).isEmptyDirectory();
    assertThat(cli.run("audit", mail).exits(1).err()).contains("of shop.orders has expired");

    catchUp(mail, counts);
    assertThat(Remains.in(cli.home(), SUBJECT, SHOUTED, STREET)).isEmpty();
    assertThat(cli.run("scan", counts).exits(0).lines())
        .containsExactly("{\"mail\":\"ANN@EXAMPLE.ORG\",\"orders\":1}");
    assertThat(Json.parse(erase().exits(0).out()).required("views")).hasSize(2);
  }

  private Outcome erase(Object... options) {
    return cli.run(
        orders.arguments(
            "erase",
            Stream.concat(Stream.of("--column", "email", "--value", SUBJECT), Stream.of(options))
                .toArray()));
  }

  private void catchUp(Path... views) {
    Stream.of(views).forEach(view -> cli.run("run", view, "--until-caught-up").exits(0));
  }

  private Path view(String name, String query) throws IOException {
    return Files.writeString(
        directory.resolve(name + ".yaml"),
        "name: %s\njob: view\ncheckpoint-interval: 200ms\ntable: {name: shop.%s}\nview:\n  query: %s\n"
            .formatted(name, name, query));
  }
}
