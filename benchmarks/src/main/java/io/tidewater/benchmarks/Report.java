package io.tidewater.benchmarks;

import io.tidewater.benchmarks.rig.Spread;
import java.util.Locale;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/** An outcome as Markdown. */
final class Report {
  private Report() {}

  static String of(Measurement outcome) {
    StringBuilder text =
        new StringBuilder(format("%n### %s, %,d events%n%n", outcome.name(), outcome.events()));
    if (!outcome.results().isEmpty()) {
      text.append(
          "| | Runs | Events/s, median | Lowest to highest | Tidewater is | Rows wrong | Scan, s | Tidewater's is | Table, MB | Start, s | CPU, s | Resident, MB | Of it not files |\n|---|"
              + "--:|".repeat(12)
              + "\n");
      outcome.contenders().forEach(contender -> text.append(row(outcome, contender)));
      text.append('\n');
    }
    outcome.figures().forEach((name, value) -> text.append(format("- %s: %,.2f%n", name, value)));
    return text.toString();
  }

  private static String row(Measurement outcome, String contender) {
    Spread speed = outcome.spread(contender, Result::eventsPerSecond);
    ToDoubleFunction<ToDoubleFunction<Result>> median =
        measure -> outcome.spread(contender, measure).median();
    ToDoubleFunction<Result> scan = result -> Objects.requireNonNull(result.scanSeconds());
    boolean isCompared = !contender.equals(Ours.NAME) && outcome.contenders().contains(Ours.NAME);
    boolean isScanned = outcome.of(contender).get(0).scanSeconds() != null;
    return format(
        "| %s | %d | %,.0f | %,.0f to %,.0f | %s | %,.0f | %s | %s | %s | %.1f | %.0f | %,.0f | %,.0f |%n",
        contender,
        outcome.of(contender).size(),
        speed.median(),
        speed.lowest(),
        speed.highest(),
        isCompared
            ? format(
                "%.2f×",
                outcome.spread(Ours.NAME, Result::eventsPerSecond).median() / speed.median())
            : "",
        outcome.spread(contender, Result::wrongRows).highest(),
        isScanned ? scans(outcome.spread(contender, scan)) : "",
        isScanned && isCompared
            ? format("%.1f×", median.applyAsDouble(scan) / outcome.spread(Ours.NAME, scan).median())
            : "",
        isScanned ? format("%,.1f", median.applyAsDouble(Result::tableBytes) / 1e6) : "",
        median.applyAsDouble(Result::startSeconds),
        median.applyAsDouble(Result::cpuSeconds),
        median.applyAsDouble(Result::residentBytes) / 1e6,
        median.applyAsDouble(Result::anonymousBytes) / 1e6);
  }

  private static String scans(Spread seconds) {
    return format("%.2f (%.2f to %.2f)", seconds.median(), seconds.lowest(), seconds.highest());
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
