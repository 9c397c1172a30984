package io.tidewater.jobs.health;

import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One measure of a pipeline's health.
 *
 * @param name such as {@code consumer_lag}; it never changes
 * @param table the table that it is about; null if it is about the stream
 * @param value null if it is not known, or does not apply
 * @param text the value for people
 * @param warning null unless the value is past its threshold
 */
public record HealthCheck(
    String name,
    @Nullable String table,
    @Nullable Number value,
    String text,
    @Nullable Warning warning) {

  /** What is wrong and what to do about it, each in sentences. */
  public record Warning(String problem, String remedy) {}

  static HealthCheck of(String name, @Nullable Number value, String text) {
    return new HealthCheck(name, null, value, text, null);
  }

  HealthCheck about(String otherTable) {
    return new HealthCheck(name, otherTable, value, text, warning);
  }

  /** The first warning that holds is the one that stays. */
  HealthCheck warnIf(boolean holds, String problem, String remedy) {
    return holds && warning == null
        ? new HealthCheck(name, table, value, text, new Warning(problem, remedy))
        : this;
  }

  static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** Its two largest units, such as {@code 3d4h}. A negative one is {@code 0s}. */
  static String span(Duration time) {
    if (time.toDays() > 0) {
      return time.toDays() + "d" + time.toHoursPart() + "h";
    }
    if (time.toHours() > 0) {
      return time.toHours() + "h" + time.toMinutesPart() + "m";
    }
    return time.toMinutes() > 0
        ? time.toMinutes() + "m" + time.toSecondsPart() + "s"
        : Math.max(0, time.toSeconds()) + "s";
  }
}
