package io.tidewater.benchmarks.rig;

import java.util.Arrays;

/** The middle and the ends of some measurements. */
public record Spread(double lowest, double median, double highest) {
  public static Spread of(double... values) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    return new Spread(
        sorted[0],
        (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2,
        sorted[sorted.length - 1]);
  }
}
