package io.tidewater.cli.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Another engine deletes a rollup's oldest events, and its rows must stay right. */
@Tag("slow")
class TrimmedEventsTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @Test
  void lateEventsDoNotPassForTheLostOnes() throws IOException {
    trimTheFirstSale("{tumbling: 1h}");
    pipeline.send(0, sale("08:30", 16), sale("08:40", 32), sale("09:20", 64));
    pipeline.catchUp();

    assertThat(repair().exits(1).err()).contains(at("08:00") + " to " + at("09:00"), "--force");
    Path old = Files.write(directory.resolve("old.jsonl"), List.of(sale("08:50", 128)));
    assertThat(pipeline.command("backfill", "--source-file", old).exits(1).err())
        .contains("no window was recomputed");
    assertThat(totals()).containsExactly("1 4", "2 3");

    repair("--skip-missing").exits(0);
    assertThat(pipeline.status().at("/repair/unrepaired").asInt()).isOne();
    assertThat(restate().exits(1).err()).contains("(1) would be incomplete");
    assertThat(totals()).containsExactly("2 3", "2 68");

    restate("--force").exits(0);
    assertThat(totals()).containsExactly("2 68", "4 178");
  }

  @Test
  void aSessionThatHasLostItsStartIsNotWrittenBesideItself() {
    trimTheFirstSale("{session: 25m}");
    Table events = events();
    events.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(restate().exits(1).out()).contains("Restated 1 rows, and removed 0");
    assertThat(totals()).containsExactly("1 4", "2 3");

    pipeline.send(0, sale("08:25", 16));
    pipeline.catchUp();
    repair("--force").exits(0);
    assertThat(totals()).containsExactly("1 4", "2 18");
  }

  private void trimTheFirstSale(String window) {
    pipeline =
        Rollups.ofSales(
            new TestPipeline(BROKER, directory, 1),
            "window: %s, aggregates: {sales: count(), total: sum(amount)}".formatted(window));
    pipeline.send(0, sale("08:10", 1));
    pipeline.catchUp();
    pipeline.send(0, sale("08:20", 2), sale("09:10", 4), sale("10:10", 8));
    pipeline.catchUp();
    events().newDelete().deleteFromRowFilter(Expressions.lessThan("at", at("08:15"))).commit();
  }

  private Table events() {
    return pipeline.catalog().loadTable(TableIdentifier.of("shop", "orders_events"));
  }

  private Outcome repair(String... option) {
    return pipeline.command("repair", with(option, "--until-caught-up"));
  }

  private Outcome restate(String... option) {
    return pipeline.command("restate", with(option, "--from", at("00:00"), "--to", at("23:00")));
  }

  private static Object[] with(String[] some, String... others) {
    return Stream.of(some, others).flatMap(Arrays::stream).toArray();
  }

  private List<String> totals() {
    return Rows.of(pipeline, "sales", "total");
  }

  private static String sale(String time, int amount) {
    return Json.text(Map.of("city", "Oslo", "amount", amount, "at", at(time)));
  }

  private static String at(String time) {
    return "2020-03-02T" + time + ":00Z";
  }
}
