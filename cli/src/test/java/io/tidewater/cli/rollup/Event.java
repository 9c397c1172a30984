package io.tidewater.cli.rollup;

import io.tidewater.cli.testing.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A sale, and where in Kafka it is. */
record Event(
    int partition,
    long offset,
    String id,
    @Nullable String city,
    @Nullable String buyer,
    @Nullable BigDecimal amount,
    Instant at) {

  static final String COLUMNS =
      "{id: string, city: string, buyer: string, amount: 'decimal(12,2)', at: timestamptz}";

  String json() {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("id", id);
    fields.put("city", city);
    fields.put("buyer", buyer);
    fields.put("amount", amount);
    fields.put("at", at.toString());
    return Json.text(fields);
  }
}
