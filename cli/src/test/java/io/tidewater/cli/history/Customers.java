package io.tidewater.cli.history;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestPipeline;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Changes to customers on one day, and the pipeline that keeps the history of their tier. */
final class Customers {
  static final String DELETE = "-";
  static final String INTERVALS = "id tier valid_from valid_to is_current";

  private Customers() {}

  static TestPipeline historyIn(TestPipeline pipeline) {
    return pipeline
        .appending()
        .with("job", "history")
        .with("columns", "{id: string, tier: string, email: string, at: timestamptz}")
        .with("history", "{key: id, track: tier, delete-when: {field: op, equals: delete}}");
  }

  static Instant at(int minute) {
    return Instant.parse("2020-03-02T00:00:00Z").plusSeconds(60L * minute);
  }

  /** With further fields, as names and values. */
  static String change(String id, int minute, String tier, Object... more) {
    Map<Object, Object> fields = new LinkedHashMap<>(Map.of("id", id, "at", at(minute).toString()));
    fields.putAll(tier.equals(DELETE) ? Map.of("op", "delete") : Map.of("tier", tier));
    for (int i = 0; i < more.length; i += 2) {
      fields.put(more[i], more[i + 1]);
    }
    return Json.text(fields);
  }

  /** In the columns of {@link #INTERVALS}. */
  static String interval(String id, String tier, int from, @Nullable Integer to) {
    return "%s %s %s %s %s".formatted(id, tier, at(from), to == null ? null : at(to), to == null);
  }

  /** The intervals of each customer's tiers, which are by minute. */
  static List<String> batch(Map<String, List<String>> tiers) {
    List<String> intervals = new ArrayList<>();
    tiers.forEach(
        (id, byMinute) -> {
          for (int from = 0, to = 1; from < byMinute.size(); to++) {
            if (to == byMinute.size() || !byMinute.get(to).equals(byMinute.get(from))) {
              if (!byMinute.get(from).equals(DELETE)) {
                intervals.add(
                    interval(
                        id,
                        byMinute.get(from),
                        from,
                        to == byMinute.size() ? null : Integer.valueOf(to)));
              }
              from = to;
            }
          }
        });
    return intervals.stream().sorted().toList();
  }
}
