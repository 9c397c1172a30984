package io.tidewater.jobs.view.property;

import static io.tidewater.jobs.view.property.Oracles.distinct;
import static io.tidewater.jobs.view.property.Oracles.grouped;
import static io.tidewater.jobs.view.property.Oracles.hour;
import static io.tidewater.jobs.view.property.Oracles.join;
import static io.tidewater.jobs.view.property.Oracles.line;
import static io.tidewater.jobs.view.property.Oracles.max;
import static io.tidewater.jobs.view.property.Oracles.sum;

import io.tidewater.jobs.view.property.Oracles.Keep;
import java.util.List;
import java.util.stream.Stream;

/** Queries of appended events, each of whose results depends only on a range of time. */
final class StreamCases {
  private static final String CLICKED =
      """
      SELECT s.id, c.id AS click FROM shows s %s JOIN clicks c ON c.ad = s.ad
      AND c.ts BETWEEN s.ts AND s.ts + INTERVAL '30' MINUTE""";

  static final List<QueryCase> ALL =
      List.of(
          new QueryCase("clicked", 2, CLICKED.formatted("INNER"), in -> clicked(in, Keep.NEITHER)),
          new QueryCase("shown", 2, CLICKED.formatted("LEFT"), in -> clicked(in, Keep.LEFT)),
          new QueryCase(
              "hourly",
              6,
              """
              SELECT FLOOR(ts TO HOUR) AS bucket, ad, COUNT(*) AS n, SUM(cents) AS cents,
              COUNT(DISTINCT cents) AS prices, MAX(cents) AS high
              FROM clicks GROUP BY FLOOR(ts TO HOUR), ad""",
              in ->
                  grouped(
                      in.of("clicks").stream(),
                      c -> line(hour(c), c.get("ad")),
                      all ->
                          line(
                              all.size(),
                              sum(all, "cents"),
                              distinct(all, "cents"),
                              max(all, "cents")))));

  private StreamCases() {}

  private static Stream<String> clicked(QueryCase.Tables in, Keep keep) {
    return join(
            in.of("shows"),
            in.of("clicks"),
            keep,
            (s, c) -> s.is("ad", c.get("ad")) && c.follows(s, 30))
        .map(JoinCases::ids);
  }
}
