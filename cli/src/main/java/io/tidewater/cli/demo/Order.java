package io.tidewater.cli.demo;

import java.math.BigDecimal;
import java.time.Instant;

/** One version of an order: an event in the stream, or a row in the table. */
record Order(String id, long revision, String status, BigDecimal amount, Instant updatedAt) {
  static final String CANCELLED = "cancelled";

  boolean isDelete() {
    return status.equals(CANCELLED);
  }

  String json() {
    return "{\"order_id\":\"%s\",\"revision\":%s,\"status\":\"%s\",\"amount\":%s,\"updated_at\":\"%s\"}"
        .formatted(id, revision, status, amount, updatedAt);
  }
}
