package io.tidewater.jobs.pipeline.yaml.values;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads durations and sizes: a number and a unit. */
public final class Quantities {
  private static final Pattern COUNT = Pattern.compile("\\d{1,9}|\\d{1,3},\\d{3}");
  private static final Pattern SHARE = Pattern.compile("(\\d{0,9}\\.?\\d{1,20}) ?(%)?");
  private static final Pattern QUANTITY =
      Pattern.compile("(\\d{1,20}(?:\\.\\d{1,9})?) ?([A-Za-z]+)");
  private static final Map<String, Long> MILLISECONDS =
      Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final Map<String, Long> BYTES =
      Map.of(
          "b", 1L, "kb", 1L << 10, "kib", 1L << 10, "mb", 1L << 20, "mib", 1L << 20, "gb", 1L << 30,
          "gib", 1L << 30);
  private static final long MAX_MILLISECONDS = Duration.ofDays(36_500).toMillis();
  private static final long MAX_BYTES = 1L << 40;

  private Quantities() {}

  public static Optional<Duration> duration(Value value, long leastMilliseconds) {
    String form = "write a number and a unit, such as 500ms, 20s, 1m, 2h or 30d";
    // Case matters here: 1M could mean a month.
    return amount(value, MILLISECONDS::get, "a duration", form)
        .flatMap(
            amount ->
                within(
                    value,
                    amount,
                    leastMilliseconds,
                    MAX_MILLISECONDS,
                    leastMilliseconds + "ms to 36500d"))
        .map(Duration::ofMillis);
  }

  static Optional<Duration> duration(String text) {
    return amount(text, MILLISECONDS::get)
        .filter(amount -> amount.compareTo(BigDecimal.valueOf(MAX_MILLISECONDS)) <= 0)
        .map(amount -> Duration.ofMillis(amount.longValue()));
  }

  public static Optional<Long> size(Value value) {
    String form = "write a number and one of B, KB, MB and GB, such as 512MB";
    return amount(value, unit -> BYTES.get(unit.toLowerCase(Locale.ROOT)), "a size", form)
        .flatMap(amount -> within(value, amount, 1, MAX_BYTES, "1B to 1024GB"));
  }

  private static Optional<BigDecimal> amount(
      Value value, Function<String, @Nullable Long> units, String kind, String form) {
    return value
        .text(form)
        .flatMap(
            text -> {
              Optional<BigDecimal> amount = amount(text, units);
              if (amount.isEmpty()) {
                value.rejectText("is not " + kind, form);
              }
              return amount;
            });
  }

  private static Optional<BigDecimal> amount(String text, Function<String, @Nullable Long> units) {
    Matcher parts = QUANTITY.matcher(text.strip());
    Long unit = parts.matches() ? units.apply(parts.group(2)) : null;
    return unit == null
        ? Optional.empty()
        : Optional.of(new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit)));
  }

  private static Optional<Long> within(
      Value value, BigDecimal amount, long least, long most, String range) {
    if (amount.compareTo(BigDecimal.valueOf(least)) < 0
        || amount.compareTo(BigDecimal.valueOf(most)) > 0) {
      value.rejectText("is out of range", "use a value from " + range);
      return Optional.empty();
    }
    return Optional.of(amount.longValue());
  }

  /** A whole number from 0 to {@code most}. */
  public static Optional<Integer> count(Value value, int most) {
    String form = String.format(Locale.ROOT, "use a whole number from 0 to %,d", most);
    String text = value.text(form).map(String::strip).orElse(null);
    if (text == null) {
      return Optional.empty();
    }
    if (!COUNT.matcher(text).matches() || Integer.parseInt(text.replace(",", "")) > most) {
      value.rejectText("is not a count within range", form);
      return Optional.empty();
    }
    return Optional.of(Integer.parseInt(text.replace(",", "")));
  }

  /** A number from 0 to 1, which may be written as a percentage. */
  public static Optional<Double> share(Value value) {
    return ratio(
        value,
        share -> share <= 1,
        "a share",
        "use a number from 0 to 1, such as 0.05, or a percentage, such as 5%");
  }

  /** A number from 1 up, which may be written as a percentage. */
  public static Optional<Double> multiple(Value value) {
    return ratio(
        value,
        multiple -> multiple >= 1,
        "a multiple of 1 or more",
        "use a number such as 5, or a percentage, such as 500%");
  }

  private static Optional<Double> ratio(
      Value value, DoublePredicate isInRange, String kind, String form) {
    Matcher parts = value.text(form).map(text -> SHARE.matcher(text.strip())).orElse(null);
    if (parts == null) {
      return Optional.empty();
    }
    if (parts.matches()) {
      double ratio =
          new BigDecimal(parts.group(1))
              .movePointLeft(parts.group(2) == null ? 0 : 2)
              .doubleValue();
      if (isInRange.test(ratio)) {
        return Optional.of(ratio);
      }
    }
    value.rejectText("is not " + kind, form);
    return Optional.empty();
  }
}
