package io.tidewater.benchmarks.events;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import org.apache.iceberg.Schema;

/** What the kinds of events share. */
final class Values {
  private static final long START = Instant.parse("2026-03-02T00:00:00Z").toEpochMilli();

  private Values() {}

  /** Bits that look random, and are the same for the same arguments. */
  static long noise(long number, long salt) {
    return new SplittableRandom(number * 1_000_003 + salt).nextLong();
  }

  static int pick(int bound, long number, long salt) {
    return Math.floorMod(noise(number, salt), bound);
  }

  static String uuid(int key) {
    return new UUID(noise(key, -1), noise(key, -2)).toString();
  }

  static OffsetDateTime time(long millisFromStart) {
    return Instant.ofEpochMilli(START + millisFromStart).atOffset(ZoneOffset.UTC);
  }

  /** None of the values needs escaping. A null is left out, and is never the first. */
  static String json(Schema columns, List<Object> row) {
    StringBuilder json = new StringBuilder(256);
    for (int i = 0; i < row.size(); i++) {
      Object value = row.get(i);
      if (value == null) {
        continue;
      }
      json.append(i == 0 ? "{\"" : ",\"").append(columns.columns().get(i).name()).append("\":");
      if (value instanceof Number) {
        json.append(value);
      } else {
        json.append('"')
            .append(value instanceof OffsetDateTime time ? time.toInstant() : value)
            .append('"');
      }
    }
    return json.append('}').toString();
  }
}
