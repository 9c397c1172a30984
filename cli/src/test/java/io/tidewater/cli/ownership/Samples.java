package io.tidewater.cli.ownership;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Objects;

/** The inputs of this package's tests. */
final class Samples {
  private static final Instant START = Instant.parse("2020-03-02T10:00:00Z");

  private Samples() {}

  static String[] lines(String file) {
    try (InputStream in = Samples.class.getResourceAsStream("/cases/" + file)) {
      return new String(Objects.requireNonNull(in).readAllBytes(), UTF_8)
          .lines()
          .toArray(String[]::new);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A change in PostgreSQL, which is made as many seconds after the start as its LSN says. */
  static String change(String table, String op, long lsn, int id) {
    String row = "{'id':%d,'city':'%s','at':'%s'}".formatted(id, table, START.plusSeconds(id));
    return "{'op':'%s','source':{'connector':'postgresql','name':'shop','db':'shop','schema':'public','table':'%s','snapshot':'%s','lsn':%d,'ts_ms':%d},'before':%s,'after':%s}"
        .formatted(
            op,
            table,
            op.equals("r"),
            lsn,
            START.plusSeconds(lsn).toEpochMilli(),
            op.equals("d") ? row : "null",
            op.equals("d") ? "null" : row)
        .replace('\'', '"');
  }
}
