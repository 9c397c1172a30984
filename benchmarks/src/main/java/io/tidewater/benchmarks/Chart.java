package io.tidewater.benchmarks;

import static io.tidewater.benchmarks.Report.format;

import io.tidewater.benchmarks.rig.Spread;
import java.util.List;

/**
 * The comparisons as an SVG of bars, all to one scale, with a line from the lowest run to the
 * highest.
 */
final class Chart {
  private static final int WIDTH = 860;
  private static final int LABELS = 270;
  private static final int LONGEST_BAR = 390;
  private static final int ROW = 22;

  private final StringBuilder shapes = new StringBuilder();
  private final double pixelsPerEvent;
  private int y = 10;

  private Chart(double highest) {
    pixelsPerEvent = LONGEST_BAR / highest;
  }

  static String of(List<Measurement> outcomes) {
    List<Measurement> compared =
        outcomes.stream().filter(outcome -> outcome.contenders().size() > 1).toList();
    Chart chart =
        new Chart(
            compared.stream()
                .flatMap(outcome -> outcome.results().stream())
                .mapToDouble(Result::eventsPerSecond)
                .max()
                .orElse(1));
    compared.forEach(chart::add);
    return format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>%n<title>Events a second</title>%n<rect width='100%%' height='100%%' fill='white'/>%n%s</svg>%n",
        WIDTH, chart.y + 10, chart.shapes);
  }

  private void add(Measurement outcome) {
    shapes.append(
        format(
            "<text x='10' y='%d' font-weight='bold'>%s, events a second</text>%n",
            y + 15, outcome.name()));
    y += ROW;
    for (String contender : outcome.contenders()) {
      Spread speed = outcome.spread(contender, Result::eventsPerSecond);
      double wrong = outcome.spread(contender, Result::wrongRows).highest();
      String colour =
          wrong > 0 ? "#d9822b" : contender.startsWith(Ours.NAME) ? "#1668a8" : "#a5adb5";
      shapes
          .append(
              format(
                  "<text x='%d' y='%d' text-anchor='end'>%s</text>%n",
                  LABELS - 8, y + 13, contender))
          .append(
              format(
                  "<rect x='%d' y='%d' width='%.0f' height='17' fill='%s'/>%n",
                  LABELS, y, speed.median() * pixelsPerEvent, colour))
          .append(
              format(
                  "<path d='M%.0f %dH%.0f' stroke='black'/>%n",
                  x(speed.lowest()), y + 9, x(speed.highest())))
          .append(
              format(
                  "<text x='%.0f' y='%d'>%,d%s</text>%n",
                  x(speed.highest()) + 6,
                  y + 13,
                  Math.round(speed.median() / 1000) * 1000,
                  wrong > 0 ? format(", %,.0f rows wrong", wrong) : ""));
      y += ROW;
    }
    y += ROW / 2;
  }

  private double x(double eventsPerSecond) {
    return LABELS + eventsPerSecond * pixelsPerEvent;
  }
}
