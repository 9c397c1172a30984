package io.tidewater.cli.demo;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Keeps revenue by status as a view of the orders, and checks it. */
record ViewChapter(OrderStream stream) implements Chapter {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  @Override
  public String title() {
    return "Keep revenue by status as a view of the orders";
  }

  @Override
  public void tell(DemoContext stage, Narrator narrator) throws IOException {
    String view = stage.folder().viewFile().toString();
    stage.commands().run(List.of("run", view, "--until-caught-up"));
    Map<String, BigDecimal> found = new TreeMap<>();
    for (String line : stage.commands().run(List.of("scan", view)).lines().toList()) {
      JsonNode row = JSON.readTree(line);
      found.put(row.path("status").asText(), row.path("revenue").decimalValue().setScale(2));
    }
    Map<String, BigDecimal> expected = new TreeMap<>();
    stream
        .newestWins()
        .values()
        .forEach(order -> expected.merge(order.status(), order.amount(), BigDecimal::add));
    narrator.say(
        "Each order counts once, under its newest status, and a cancelled one not at all.");
    narrator.say("The view, in Flink SQL: %s.", text(found));
    narrator.say("Summed in plain Java:   %s.", text(expected));
    narrator.check(found.equals(expected), "the view to agree with the computation");
  }

  private static String text(Map<String, BigDecimal> revenue) {
    return revenue.entrySet().stream()
        .map(status -> String.format(Locale.ROOT, "%s %,.2f", status.getKey(), status.getValue()))
        .collect(Collectors.joining(", "));
  }
}
