package io.tidewater.jobs.publish;

import static java.util.stream.Collectors.joining;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.Gate;
import io.tidewater.streams.progress.Counts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How many records the live job takes for each minute that its watermark moves. By event time, a
 * backlog or an outage changes nothing, and data that is read again gives the same figures.
 */
final class RecordRate {
  private static final String SINCE = "pace.since";
  private static final String RECORDS = "pace.records";
  private static final String RECENT = "pace.recent";
  private static final int LEAST_SAMPLES = 3;
  private static final int MOST_SAMPLES = 31;
  private static final double MILLIS_IN_MINUTE = 60_000;

  private final List<Double> recent = new ArrayList<>();
  private @Nullable Instant since;
  private long records;

  RecordRate(Map<String, String> notes) {
    this.since = notes.containsKey(SINCE) ? Instant.parse(notes.get(SINCE)) : null;
    this.records = Long.parseLong(notes.getOrDefault(RECORDS, "0"));
    Stream.ofNullable(notes.get(RECENT))
        .flatMap(text -> Stream.of(text.split(",", -1)))
        .map(Double::valueOf)
        .forEach(recent::add);
  }

  void add(Gate.Candidate commit) {
    records +=
        UncheckedCounts.gain(commit, Counts.ACCEPTED) + UncheckedCounts.gain(commit, Counts.HELD);
  }

  /**
   * Ends a sample, and compares it with the median of those before. Empty if time has not moved.
   */
  Optional<CheckResult> judge(@Nullable Instant watermark, Pipeline.RowCount limits) {
    Instant start = since;
    if (watermark == null || (start != null && !watermark.isAfter(start))) {
      return Optional.empty();
    }
    double pace =
        start == null
            ? 0
            : records
                * MILLIS_IN_MINUTE
                / Math.max(1, Duration.between(start, watermark).toMillis());
    since = watermark;
    records = 0;
    CheckResult finding =
        recent.size() < LEAST_SAMPLES
            ? new CheckResult(CheckKind.ROW_COUNT, null, true, "there is no norm yet")
            : compare(pace, limits);
    if (start != null) {
      recent.add(pace);
      recent.subList(0, Math.max(0, recent.size() - MOST_SAMPLES)).clear();
    }
    return Optional.of(finding);
  }

  void addTo(Map<String, String> notes) {
    notes.put(SINCE, Objects.toString(since, ""));
    notes.put(RECORDS, Long.toString(records));
    notes.put(
        RECENT,
        recent.stream()
            .map(pace -> String.format(Locale.ROOT, "%.6g", pace))
            .collect(joining(",")));
  }

  private CheckResult compare(double pace, Pipeline.RowCount limits) {
    double norm = recent.stream().sorted().toList().get(recent.size() / 2);
    // A stream that is mostly quiet has no norm to exceed.
    boolean passed = norm == 0 || (pace >= limits.min() * norm && pace <= limits.max() * norm);
    return new CheckResult(
        CheckKind.ROW_COUNT,
        null,
        passed,
        "%s records for each minute of event time; the norm is %s"
            .formatted(PublishChecks.figure(pace), PublishChecks.figure(norm)));
  }
}
