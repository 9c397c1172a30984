package io.tidewater.cli.demo;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;

/** Closes an hour of a rollup, sends an event of that hour, and repairs the row. */
final class LateChapter implements Chapter {
  private static final long SEED = 11;
  private static final int MINUTES_OF_SALES = 90;
  private static final Instant START = Instant.parse("2025-03-03T09:00:00Z");
  private static final Instant END = Instant.parse("2025-03-03T10:00:00Z");
  private static final Sale LATE =
      new Sale(new BigDecimal("250.00"), Instant.parse("2025-03-03T09:41:30Z"));
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private record Sale(BigDecimal amount, Instant soldAt) {
    String json() {
      return "{\"amount\":%s,\"sold_at\":\"%s\"}".formatted(amount, soldAt);
    }
  }

  private record Total(long sales, BigDecimal revenue) {
    Total {
      revenue = revenue.setScale(2);
    }

    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%,d sales, revenue %,.2f", sales, revenue);
    }
  }

  @Override
  public String title() {
    return "Roll up sales by the hour, and repair a late one";
  }

  @Override
  public void tell(DemoContext stage, Narrator narrator) throws IOException {
    List<Sale> sales = new ArrayList<>(oneEachMinute());
    rollUp(stage, "sales.jsonl", sales);
    Total closed = firstHour(stage, narrator);
    narrator.say("%,d sales, one a minute from 09:00. The hour to 10:00 closes.", sales.size());
    narrator.check(closed.equals(sum(sales)), "the closed hour to agree with the computation");

    rollUp(stage, "late-sale.jsonl", List.of(LATE));
    sales.add(LATE);
    Total before = firstHour(stage, narrator);
    long held = stage.commands().run(List.of("peek", pipeline(stage), "late")).lines().count();
    narrator.say(
        "Then comes a sale of %s from 09:41. Sent to the repair topic: %,d.", LATE.amount, held);
    narrator.say("The row before repair: %s.", before);
    narrator.check(held == 1 && before.equals(closed), "the late sale to reach the repair topic");

    stage.commands().run(List.of("repair", pipeline(stage), "--until-caught-up"));
    Total after = firstHour(stage, narrator);
    narrator.say("The row after repair:  %s.", after);
    narrator.say("Summed in plain Java:  %s.", sum(sales));
    narrator.check(after.equals(sum(sales)), "the repaired hour to agree with the computation");
  }

  private static List<Sale> oneEachMinute() {
    Random random = new Random(SEED);
    return IntStream.range(0, MINUTES_OF_SALES)
        .mapToObj(
            minute ->
                new Sale(
                    BigDecimal.valueOf(500 + random.nextInt(5_000), 2),
                    START.plusSeconds(60L * minute)))
        .toList();
  }

  private static Total sum(List<Sale> sales) {
    List<BigDecimal> amounts =
        sales.stream().filter(sale -> sale.soldAt.isBefore(END)).map(Sale::amount).toList();
    return new Total(amounts.size(), amounts.stream().reduce(BigDecimal.ZERO, BigDecimal::add));
  }

  private static void rollUp(DemoContext stage, String fileName, List<Sale> sales)
      throws IOException {
    Path input = stage.folder().root().resolve(fileName);
    Files.write(input, sales.stream().map(Sale::json).toList());
    stage.commands().run(List.of("run", pipeline(stage), "--input", input.toString()));
  }

  private static Total firstHour(DemoContext stage, Narrator narrator) throws IOException {
    List<String> rows = stage.commands().run(List.of("scan", pipeline(stage))).lines().toList();
    narrator.check(rows.size() == 1, "a row for the closed hour, and none for the open one");
    JsonNode row = JSON.readTree(rows.get(0));
    narrator.check(
        Instant.parse(row.path("window_start").asText()).equals(START), "the hour from 09:00");
    return new Total(row.path("sales").asLong(), row.path("revenue").decimalValue());
  }

  private static String pipeline(DemoContext stage) {
    return stage.folder().rollupFile().toString();
  }
}
