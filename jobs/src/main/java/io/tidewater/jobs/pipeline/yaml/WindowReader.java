package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Quantities;
import io.tidewater.jobs.pipeline.yaml.values.Times;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.rollup.Windows;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code rollup.window}, with its time zone. */
record WindowReader(Options options) {
  private static final String FORMS =
      "write {tumbling: 1h}, {sliding: 1h, every: 5m} or {session: 30m}";

  /** The windows; empty after a mistake. */
  Optional<Windows> read() {
    Optional<ZoneId> zone = zone();
    Option kind = kind().orElse(null);
    if (kind == null) {
      return Optional.empty();
    }
    Optional<Duration> size = options.stated(kind).flatMap(WindowReader::duration);
    Optional<Duration> every = size;
    if (kind == Option.SLIDING) {
      every = options.require(Option.EVERY).flatMap(WindowReader::duration);
    } else {
      options
          .stated(Option.EVERY)
          .ifPresent(value -> value.reject("is only for sliding windows", FORMS));
    }
    if (kind == Option.SESSION) {
      if (zone.isPresent()) {
        zoneValue().orElseThrow().reject("does not apply to sessions", "remove it");
      }
      return size.map(Windows.Sessions::new);
    }
    return size.isPresent() && every.isPresent()
        ? fixed(size.get(), every.get(), zone.orElse(null))
        : Optional.empty();
  }

  private Optional<Option> kind() {
    Value window = options.requireFilled(Option.WINDOW).orElse(null);
    List<Option> kinds =
        Stream.of(Option.TUMBLING, Option.SLIDING, Option.SESSION)
            .filter(kind -> options.stated(kind).isPresent())
            .toList();
    if (kinds.size() == 1) {
      return Optional.of(kinds.get(0));
    }
    if (window != null && !options.isExcused(Option.WINDOW)) {
      window.reject("needs exactly one of tumbling, sliding and session", FORMS);
    }
    return Optional.empty();
  }

  private Optional<Windows> fixed(Duration size, Duration every, @Nullable ZoneId zone) {
    if (every.compareTo(size) > 0) {
      options
          .stated(Option.EVERY)
          .orElseThrow()
          .rejectText(
              "is longer than the window, so some events would be in none",
              "make it no longer than sliding");
    } else if (size.dividedBy(every) > Windows.MAX_OVERLAP) {
      options
          .stated(Option.EVERY)
          .orElseThrow()
          .rejectText(
              "puts each event in more than " + Windows.MAX_OVERLAP + " windows",
              "make it longer, or the window shorter");
    } else if (zone != null && !(isDays(size) && isDays(every))) {
      zoneValue()
          .orElseThrow()
          .reject(
              "applies only to windows that last and start in whole days",
              "remove it, or use whole days, such as tumbling: 1d");
    } else {
      return Optional.of(new Windows.Fixed(size, every, zone));
    }
    return Optional.empty();
  }

  private Optional<Value> zoneValue() {
    return options.stated(Option.WINDOW_ZONE).or(() -> options.stated(Option.ROLLUP_ZONE));
  }

  // UTC, under any of its names, is the same as no zone.
  private Optional<ZoneId> zone() {
    if (options.stated(Option.WINDOW_ZONE).isPresent()) {
      options
          .stated(Option.ROLLUP_ZONE)
          .ifPresent(value -> value.reject("is also given under window", "keep one of the two"));
    }
    return zoneValue()
        .flatMap(Times::zone)
        .filter(zone -> !zone.normalized().equals(ZoneOffset.UTC));
  }

  private static Optional<Duration> duration(Value value) {
    return Quantities.duration(value, 1);
  }

  private static boolean isDays(Duration duration) {
    return duration.equals(Duration.ofDays(duration.toDays()));
  }
}
