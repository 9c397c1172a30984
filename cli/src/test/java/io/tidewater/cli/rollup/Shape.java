package io.tidewater.cli.rollup;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A kind of window, worked out without the product's code. */
sealed interface Shape {
  ZoneId NEW_YORK = ZoneId.of("America/New_York");

  record Window(Instant start, Instant end) {}

  /** Tumbling, sliding, local days and sessions, in turn. */
  static Shape number(long number, Random random) {
    int minutes = 2 * (1 + random.nextInt(7));
    return switch (Math.floorMod(number, 4)) {
      case 0 -> new Fixed(minutes, minutes);
      case 1 -> new Fixed(minutes * (3 + random.nextInt(4)) / 2, minutes);
      case 2 ->
          new LocalDays(
              Instant.parse(
                  random.nextBoolean() ? "1969-10-26T06:00:00Z" : "2021-03-14T07:00:00Z"));
      default -> new Sessions(Duration.ofMinutes(minutes));
    };
  }

  String yaml();

  /** About how far apart windows start. */
  Duration step();

  /** An instant that a stream should cross. */
  default Instant landmark() {
    return Instant.EPOCH;
  }

  /** Events are copies only if this is the same for them. */
  Instant sliceOf(Instant at);

  /** The windows of an event, given the times of its whole group in order. */
  List<Window> windowsOf(Instant at, List<Instant> group);

  record Fixed(int minutes, int every) implements Shape {
    @Override
    public String yaml() {
      return minutes == every
          ? "{tumbling: %dm}".formatted(minutes)
          : "{sliding: %dm, every: %dm}".formatted(minutes, every);
    }

    @Override
    public Duration step() {
      return Duration.ofMinutes(every);
    }

    @Override
    public Instant sliceOf(Instant at) {
      int slice = every;
      while (minutes % slice != 0 || every % slice != 0) {
        slice--;
      }
      return floor(at, slice);
    }

    @Override
    public List<Window> windowsOf(Instant at, List<Instant> group) {
      Duration size = Duration.ofMinutes(minutes);
      List<Window> windows = new ArrayList<>();
      for (Instant start = floor(at, every);
          start.plus(size).isAfter(at);
          start = start.minus(step())) {
        windows.add(new Window(start, start.plus(size)));
      }
      return windows;
    }

    private static Instant floor(Instant at, int minutes) {
      long seconds = at.getEpochSecond();
      return Instant.ofEpochSecond(seconds - Math.floorMod(seconds, 60L * minutes));
    }
  }

  /** Days in New York, where the clocks change at the landmark. */
  record LocalDays(Instant landmark) implements Shape {
    @Override
    public String yaml() {
      return "{tumbling: 1d, zone: %s}".formatted(NEW_YORK);
    }

    @Override
    public Duration step() {
      return Duration.ofDays(1);
    }

    @Override
    public Instant sliceOf(Instant at) {
      return at.atZone(NEW_YORK).toLocalDate().atStartOfDay(NEW_YORK).toInstant();
    }

    @Override
    public List<Window> windowsOf(Instant at, List<Instant> group) {
      Instant start = sliceOf(at);
      return List.of(new Window(start, start.atZone(NEW_YORK).plusDays(1).toInstant()));
    }
  }

  record Sessions(Duration gap) implements Shape {
    @Override
    public String yaml() {
      return "{session: %dm}".formatted(gap.toMinutes());
    }

    @Override
    public Duration step() {
      return gap.multipliedBy(2);
    }

    @Override
    public Instant sliceOf(Instant at) {
      return at;
    }

    @Override
    public List<Window> windowsOf(Instant at, List<Instant> group) {
      int first = group.indexOf(at);
      int last = first;
      while (first > 0 && joins(group.get(first - 1), group.get(first))) {
        first--;
      }
      while (last + 1 < group.size() && joins(group.get(last), group.get(last + 1))) {
        last++;
      }
      return List.of(new Window(group.get(first), group.get(last).plus(gap)));
    }

    private boolean joins(Instant earlier, Instant later) {
      return earlier.plus(gap).isAfter(later);
    }
  }
}
