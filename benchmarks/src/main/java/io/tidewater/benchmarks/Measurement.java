package io.tidewater.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** All that one benchmark measured. */
record Measurement(String name, int events, List<Result> results, Map<String, Double> figures) {
  List<String> contenders() {
    return results.stream().map(Result::contender).distinct().toList();
  }

  List<Result> of(String contender) {
    return results.stream().filter(result -> result.contender().equals(contender)).toList();
  }

  Spread spread(String contender, ToDoubleFunction<Result> measure) {
    return Spread.of(of(contender).stream().mapToDouble(measure).toArray());
  }

  /** The middle and the ends of some measurements. */
  record Spread(double lowest, double median, double highest) {
    static Spread of(double... values) {
      double[] sorted = Arrays.stream(values).sorted().toArray();
      return new Spread(
          sorted[0],
          (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2,
          sorted[sorted.length - 1]);
    }
  }
}
