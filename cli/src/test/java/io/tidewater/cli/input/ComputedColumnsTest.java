package io.tidewater.cli.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Every command agrees on what a filter and computed columns make of the records. */
@Tag("slow")
class ComputedColumnsTest {
  private static final String COLUMNS =
      "{id: string, revision: long, at: timestamptz, cents: {type: long, store: false}, test: {type: boolean, store: false},"
          + " amount: {type: 'decimal(%s,2)', expr: cents * 0.01}, shop: {type: string, expr: 'UPPER(LEFT(id, 1))'}}";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void anUpsertIsRunReplayedAuditedAndCopied() {
    try (TestPipeline orders =
        new TestPipeline(BROKER, directory, 1)
            .with("columns", COLUMNS.formatted(4))
            .with("where", "NOT tset")
            .withTable("partition-by: shop")) {
      assertThat(orders.command("check").exits(2).err())
          .containsPattern("yaml:\\d+: where names tset, which is not a column");
      assertThat(orders.tryToCatchUp().exits(2).err()).contains("where names tset");
      orders.with("where", "NOT test");
      orders.send(
          0,
          order("a", 1, 150, false),
          order("b", 1, 1, false),
          order("b", 2, 1, true),
          order("c", 2, 1, true),
          order("c", 1, 1, false),
          order("d", 1, 1, true),
          order("d", 2, 2, false),
          order("e", 1, 123_456, false));
      orders.catchUp();
      assertThat(orders.cells("id amount shop _extra"))
          .containsExactly("a 1.5 A null", "d 0.02 D null");
      assertThat(orders.table().schema().findField("cents")).isNull();
      assertThat(orders.deadLetters())
          .singleElement()
          .asString()
          .contains("amount: the result does not fit");

      orders.with("columns", COLUMNS.formatted(9)).command("replay", "--until-caught-up").exits(0);
      assertThat(orders.cells("id amount")).containsExactly("a 1.5", "d 0.02", "e 1234.56");
      orders.command("audit").exits(0);

      try (TestPipeline copy =
          new TestPipeline(BROKER, directory, 1)
              .with("columns", COLUMNS.formatted(9).replace("UPPER", "LOWER"))
              .with("where", "NOT test")
              .with("table", "{name: shop.copy}")) {
        copy.command("backfill", "--source-table", "shop.orders").exits(0);
        assertThat(copy.cells("id amount shop _extra"))
            .containsExactly("a 1.5 a null", "d 0.02 d null", "e 1234.56 e null");
      }
      Cli erasing =
          new Cli(orders.cli().home(), Map.of("TIDEWATER_SECRET", "a secret that is long enough"));
      assertThat(
              erasing
                  .run(orders.arguments("erase", "--column", "shop", "--value", "A"))
                  .exits(2)
                  .err())
          .contains("is computed");
    }
  }

  @Test
  void aRollupAggregatesComputedColumnsAndCountsTheRestAsIgnored() {
    try (TestPipeline sales =
        new TestPipeline(BROKER, directory, 1)
            .appending()
            .with("job", "rollup")
            .with("columns", COLUMNS.formatted(9))
            .with("where", "NOT test")
            .with(
                "rollup",
                "{window: {tumbling: 1h}, group-by: shop, aggregates: {total: sum(amount)}}")) {
      sales.send(
          0,
          order("a1", 1, 150, false),
          order("a2", 1, 25, false),
          order("a3", 1, 1, true),
          order("b", 1, 1, false).replace("T10", "T20"));
      sales.catchUp();
      assertThat(sales.cells("shop total")).contains("A 1.75");
      assertThat(sales.count("ignored.filtered")).isEqualTo(1);
      sales.command("audit").exits(0);
    }
  }

  private static String order(String id, int revision, int cents, boolean isTest) {
    return Json.text(
        Map.of(
            "id",
            id,
            "revision",
            revision,
            "at",
            "2020-03-01T10:00:00Z",
            "cents",
            cents,
            "test",
            isTest));
  }
}
